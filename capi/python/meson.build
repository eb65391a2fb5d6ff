python_folder = python_installation.get_install_dir(pure: false)
python_package = python_folder / 'mpimgr'
# It loads libmpimgr itself, and links neither that nor Python.
python_module = shared_module(
  '_mpimgr', 'native/calls.cpp', 'native/module.cpp', 'native/objects.cpp', 'native/session.cpp', 'native/values.cpp',
  name_prefix: '', name_suffix: python_installation.language_version().version_compare('>=3.11') ? 'abi3.so' : 'so',
  cpp_args: python_args, dependencies: [threads_dep, cpp.find_library('dl', required: false)],
  override_options: 'cpp_std=c++20', gnu_symbol_visibility: 'hidden', install: true, install_dir: python_folder)
install_subdir('mpimgr', install_dir: python_package, strip_directory: true,
               exclude_files: '_location.py', exclude_directories: '__pycache__')
configure_file(input: '_location.py.in', output: '_location.py', install_dir: python_package,
               configuration: {'LIBRARY': get_option('prefix') / get_option('libdir') / 'libmpimgr.so.1',
                               'PACKAGE': get_option('prefix') / python_package})
