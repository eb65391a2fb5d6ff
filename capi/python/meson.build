python_package = python_installation.get_install_dir(pure: true, subdir: 'mpimgr')
install_subdir('mpimgr', install_dir: python_package, strip_directory: true,
               exclude_files: '_location.py', exclude_directories: '__pycache__')
configure_file(input: '_location.py.in', output: '_location.py', install_dir: python_package,
               configuration: {'LIBRARY': get_option('prefix') / get_option('libdir') / 'libmpimgr.so.1',
                               'PACKAGE': get_option('prefix') / python_package})
