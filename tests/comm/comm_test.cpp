// One translation unit, since each one that includes GoogleTest costs seconds to build.
#include "allocating.hpp"
#include "checking.hpp"
#include "collectives.hpp"
#include "communicators.hpp"
#include "messages.hpp"
