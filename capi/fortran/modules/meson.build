# Copies of the .mod files, to install. They have a folder of their own because gfortran looks beside a source
# first, so beside the generated ones it would find those of the previous build.
module_paths = []
foreach name : fortran_modules
  module_paths += libmpimgr_fortran.full_path() + '.p' / name
endforeach
fortran_module_files = custom_target(
  'fortran-modules', output: fortran_modules, command: ['cp', module_paths, '@OUTDIR@'],
  depends: libmpimgr_fortran, install: true, install_dir: fortran_module_dir)
