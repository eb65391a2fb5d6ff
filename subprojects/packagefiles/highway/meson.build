# The part of Highway that mpimgr uses: its headers, and the detection of the processor.
project('highway', 'cpp', version: '1.0.3', default_options: ['cpp_std=c++17', 'warning_level=0'])

headers = declare_dependency(include_directories: include_directories('.', is_system: true),
                             compile_args: '-DHWY_STATIC_DEFINE')
hwy = static_library('hwy', 'hwy/per_target.cc', 'hwy/targets.cc', dependencies: headers, pic: true)
meson.override_dependency('libhwy', declare_dependency(link_with: hwy, dependencies: headers))
