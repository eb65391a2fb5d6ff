// One translation unit, so that GoogleTest is parsed, and each template instantiated, once.
#include "collectives.hpp"
#include "communicators.hpp"
#include "messages.hpp"
#include "objects.hpp"
#include "reductions.hpp"
