comm_test = executable('comm_test', 'comm_test.cpp', '../support/allocations.cpp', link_with: mpi_main,
                       dependencies: [support_dep, mpimgr_dep], override_options: test_options)
# Its tests turn the switches on themselves. Only MPICH's launcher can lay out several nodes on one machine.
comm_runs = {'1': {}, '2': {}, '3': {}, '4': {}, '7': {}, '3-checked': {'MPIMGR_CHECK': '1'}}
if run_command(mpiexec, '--version', check: false).stdout().contains('HYDRA')
  foreach ranks, nodes : {'6-nodes': ['3', '1', '2'], '4-nodes': ['3', '1']}
    hosts = []
    foreach size : nodes
      hosts += '127.0.0.@0@:@1@'.format(hosts.length() + 1, size)
    endforeach
    comm_runs += {ranks: {'MPIEXEC_FLAGS': '-launcher fork -hosts ' + ','.join(hosts),
                          'TEST_NODE_SIZES': ' '.join(nodes)}}
  endforeach
endif
foreach name, env : comm_runs
  test('comm-' + name, launch, args: [name.split('-')[0], comm_test], env: env, depends: yield_library, timeout: 300,
       suite: name in ['1', '3', '3-checked', '4-nodes'] ? [] : 'ranks')
endforeach

scenarios = executable('scenarios', 'scenarios.cpp', dependencies: [mpimgr_dep, mpi_dep],
                       override_options: test_options)
script_tests += {'name': 'comm-jobs', 'script': files('test_jobs.py'), 'depends': scenarios}

large = executable('large', 'large.cpp', dependencies: mpimgr_dep, build_by_default: false)
test('comm-large', launch, args: ['2', large, 'data', 'collect', 'transpose', 'shares', 'reductions'],
     env: {'MPIEXEC_TIMEOUT': '1800'}, depends: yield_library,
     suite: 'optin', is_parallel: false, timeout: 1800)
