frozen_client = executable('client', 'client.c', dependencies: mpimgr_dep)
test('abi-client', launch, args: ['3', frozen_client], depends: yield_library, timeout: 120)
script_tests += {'name': 'abi', 'script': files('test_abi.py')}
