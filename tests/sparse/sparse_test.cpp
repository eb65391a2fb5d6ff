// One translation unit, since each costs seconds to compile.
#include "blocks_tests.hpp"
#include "csr_tests.hpp"
#include "partition_tests.hpp"
