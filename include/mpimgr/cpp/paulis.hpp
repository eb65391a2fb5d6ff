// The words of Pauli sums, as the C calls take them. c/paulis.h has the contracts.
#pragma once

#include <mpimgr/c/paulis.h>

#include <mpimgr/cpp/lengths.hpp>
#include <string>
#include <vector>

namespace mpimgr::detail {

// Collective. It checks the length of another argument too.
inline std::vector<const char*> pauli_words(mpimgr_comm* comm, const char* call,
                                            const std::vector<std::string>& words, Length other) {
  return together(comm, call, [&] {
    check_lengths(call, {other});
    std::vector<const char*> texts;
    texts.reserve(words.size());
    for (const std::string& word : words) texts.push_back(word.c_str());
    return texts;
  });
}

}  // namespace mpimgr::detail
