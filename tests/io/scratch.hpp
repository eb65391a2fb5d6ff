// A temporary folder that goes, with its files, at the end of a test.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

class Scratch {
 public:
  Scratch() {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name = "a.mtx") const { return folder_ + "/" + name; }
  // Writes the file at path().
  std::string file(const std::string& content) const {
    std::ofstream(path()) << content;
    return path();
  }
  std::ptrdiff_t count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

  static std::string read(const std::string& path) {
    std::ifstream file(path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "mpimgr-XXXXXX";
};
