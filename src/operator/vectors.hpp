// Several vectors of a space, and the steps that treat many at once. Each step reads a vector once, however
// many others it meets. In an exact space, no result depends on the ranks or the threads.
//
//   Vectors v(space, 5, {.products = 6, .rotated = 2});
//   v.gram(v.list(0, 3), v.list(3, 2), products);    // The 3 x 2 dots of the first three with the last two.
//   v.rotate(v.list(0, 5), v.list(0, 2), weights);   // The first two become sums of all five.
#pragma once

#include "operator/sums.hpp"

namespace mpimgr::core {

class Vectors {
 public:
  // The most dots of one gram(), and the most outputs of one rotate().
  struct Room {
    int64_t products = 0, rotated = 0;
  };

  // Local. The vectors are uninitialised; nothing is allocated afterwards. `space` must outlive them.
  Vectors(const Space& space, int64_t count, Room room);

  int64_t size() const { return list_.size(); }
  void* operator[](int64_t k) const { return list_[k]; }
  VectorList list(int64_t first, int64_t count) const { return VectorList(list_).subspan(first, count); }
  // Two vectors change places, without a copy.
  void swap(int64_t i, int64_t j) { std::swap(list_[i], list_[j]); }

  // Collective. products[i + j xs.size()] is the dot of xs[i], conjugated, and ys[j].
  void gram(VectorList xs, VectorList ys, Scalar* products);
  // Local. out[j] = the sum of weights[i + j in.size()] in[i]. The lists may share vectors, and `in` is no
  // longer than size().
  void rotate(VectorList in, VectorList out, const Scalar* weights);

 private:
  const Space& space_;
  WorkVectors memory_;
  Buffer<void*> list_;
  Sums sums_;
  int64_t thread_scratch_;
  Bytes weights_, scratch_;
};

}  // namespace mpimgr::core
