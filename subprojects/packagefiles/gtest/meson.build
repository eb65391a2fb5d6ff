project('gtest', 'cpp', version: '1.12.1', default_options: ['cpp_std=c++17', 'warning_level=0'])

headers = declare_dependency(include_directories: include_directories('googletest/include', is_system: true),
                             dependencies: dependency('threads'))
gtest = static_library('gtest', 'googletest/src/gtest-all.cc', include_directories: 'googletest',
                       dependencies: headers)
gtest_main = static_library('gtest_main', 'googletest/src/gtest_main.cc', dependencies: headers)
gtest_dep = declare_dependency(link_with: gtest, dependencies: headers)
gtest_main_dep = declare_dependency(link_with: [gtest_main, gtest], dependencies: headers)
