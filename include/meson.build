public_include = include_directories('.')
install_subdir('mpimgr', install_dir: get_option('includedir'))
