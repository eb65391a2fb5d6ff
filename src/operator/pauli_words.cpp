#include "operator/pauli_words.hpp"

#include <charconv>
#include <cmath>

#include "base/mix.hpp"
#include "base/scalar.hpp"

namespace mpimgr::core {
namespace {

// Indexed by a qubit's bit of `flips`, plus twice its bit of `signs`.
constexpr std::string_view pauli_letters = "IXZY";

constexpr size_t longest_shown_word = 100;

PauliWord read_sparse_word(int64_t k, std::string_view letters, int32_t qubits) {
  const std::string_view shown = letters.substr(0, longest_shown_word);
  PauliWord word;
  std::uint64_t named = 0;
  for (size_t at = 0; (at = letters.find_first_not_of(' ', at)) != std::string_view::npos;) {
    const size_t code = pauli_letters.find(letters[at]);
    std::uint32_t qubit = UINT32_MAX;
    const auto [end, error] =
        std::from_chars(letters.data() + at + 1, letters.data() + letters.size(), qubit);
    require(code != std::string_view::npos && error != std::errc::invalid_argument, "words[", k, "] is '",
            shown, "', but from character ", at + 1,
            " on it is not one of I, X, Y and Z with a qubit's number, as in 'X0 Y3'");
    require(int64_t{qubit} < qubits, "words[", k, "] is '", shown,
            "', but the qubits are numbered from 0 to ", qubits - 1);
    const std::uint64_t bit = std::uint64_t{1} << (qubits - 1 - qubit);
    require((named & bit) == 0, "words[", k, "] is '", shown, "', which names qubit ", qubit, " twice");
    named |= bit;
    word = {word.flips | code % 2 * bit, word.signs | code / 2 * bit};
    at = end - letters.data();
  }
  return word;
}

PauliWord read_pauli_word(int64_t k, const char* given, int32_t qubits) {
  require(given != nullptr, "words[", k, "] is NULL");
  const std::string_view letters(given), shown = letters.substr(0, longest_shown_word);
  if (letters.find_first_of("0123456789") != std::string_view::npos)
    return read_sparse_word(k, letters, qubits);
  PauliWord word;
  for (size_t at = 0; at < letters.size(); ++at) {
    const size_t code = pauli_letters.find(letters[at]);
    require(code != std::string_view::npos, "words[", k, "] is '", shown, "', but its letter ", at + 1,
            " is not one of I, X, Y and Z");
    word = {2 * word.flips + code % 2, 2 * word.signs + code / 2};
  }
  require(std::ssize(letters) == qubits, "words[", k, "] is '", shown, "', which has ", letters.size(),
          " letters, but qubits is ", qubits);
  return word;
}

}  // namespace

std::string spelling_of(PauliWord word, int32_t qubits) {
  std::string letters;
  for (int bit = qubits - 1; bit >= 0; --bit)
    letters += pauli_letters[(word.flips >> bit) % 2 + (word.signs >> bit) % 2 * 2];
  return letters;
}

std::vector<PauliWord> read_pauli_words(int32_t qubits, int64_t terms, const char* const* words,
                                        mpimgr_type type) {
  require(qubits >= 1 && qubits <= most_qubits, "qubits is ", qubits, ", but must be from 1 to ",
          most_qubits);
  require(terms >= 0, "terms is ", terms, ", but may not be negative");
  require(words != nullptr || terms == 0, "words is NULL, but terms is ", terms);
  const bool complex = with_value_type(type, []<class V>(V) { return is_complex<V>; });
  Buffer<PauliWord> read(terms);  // It refuses a count that no memory could hold, before any word is read.
  for (int64_t k = 0; k < terms; ++k) {
    read[k] = read_pauli_word(k, words[k], qubits);
    require(complex || read[k].count_y() % 2 == 0, "words[", k, "] is '", words[k],
            "', whose odd number of Ys makes it imaginary, but value_type is real");
  }
  return {read.begin(), read.end()};
}

std::vector<Scalar> read_pauli_coefficients(const Space& space, int32_t qubits,
                                            std::span<const PauliWord> words, const void* coefficients) {
  require(coefficients != nullptr || words.empty(), "coefficients is NULL, but terms is ", words.size());
  std::vector<Scalar> read(words.size());
  for (size_t k = 0; k < words.size(); ++k) {
    read[k] = space.load(static_cast<const std::byte*>(coefficients) + k * space.value_bytes());
    if (!std::isfinite(read[k].real()) || !std::isfinite(read[k].imag())) {
      fail(MPIMGR_ERR_ARGUMENT, "coefficients[", k, "], of the word '", spelling_of(words[k], qubits),
           "', is not finite");
    }
  }
  return read;
}

int64_t fingerprint_of(std::span<const PauliWord> words) {
  std::uint64_t bits = 0;
  for (const auto [flips, signs] : words) bits = mix(mix(bits ^ flips) ^ signs);
  return static_cast<int64_t>(bits / 2);
}

int64_t fingerprint_of(std::span<const Scalar> coefficients) {
  std::uint64_t bits = 0;
  for (const Scalar value : coefficients) {
    // Adding 0 makes -0 the same as +0.
    for (const double part : {value.real(), value.imag()})
      bits = mix(bits ^ std::bit_cast<std::uint64_t>(part + 0.0));
  }
  return static_cast<int64_t>(bits / 2);
}

}  // namespace mpimgr::core
