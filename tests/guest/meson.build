guest = executable('guest', 'guest.cpp', dependencies: [mpimgr_dep, openmp_dep], override_options: test_options)
foreach ranks : ['1', '3']
  test('guest-' + ranks, launch, args: [ranks, guest, meson.current_build_dir() / ranks + '.petsc'],
       env: {'OMP_NUM_THREADS': '2'}, depends: yield_library, timeout: 120)
endforeach

# It replaces malloc, as the sanitizers do.
if get_option('b_sanitize') == 'none'
  test('metis-errors', executable('metis', 'metis.cpp', override_options: test_options,
                                  dependencies: [mpimgr_dep, cpp.find_library('dl', required: false)]))
endif
