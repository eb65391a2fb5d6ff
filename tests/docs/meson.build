script_tests += {'name': 'docs', 'script': files('test_docs.py'), 'depends': build_cli ? [mpimgr_program] : []}
