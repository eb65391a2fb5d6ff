// Do not edit it: `python3 capi/generate` makes it from the headers.
#pragma once

namespace binding {

constexpr int status_argument = 1;
constexpr int status_unsupported = 11;
constexpr int status_callback = 14;
constexpr int type_int64 = 5;
constexpr int op_bor = 109;

}  // namespace binding
