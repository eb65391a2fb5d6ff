// Making new types out of others. The arguments are those of c/type.h, and are validated here.
#pragma once

#include <span>

#include "registry/type.hpp"

namespace mpimgr::core {

// Gives a blank type these parts, and all that follows from them but its name and base.
void lay_out(Type& type, std::vector<Type::Part> parts, int64_t extent);

// `lengths` may be null.
std::shared_ptr<Type> make_struct(std::span<const mpimgr_type> types, const int64_t* offsets,
                                  const int64_t* lengths, int64_t extent);
std::shared_ptr<Type> make_array(const TypeRef& element, int64_t length);
std::shared_ptr<Type> make_strided(const TypeRef& element, int64_t blocks, int64_t length, int64_t stride,
                                   int64_t extent);
std::shared_ptr<Type> make_subarray(const TypeRef& element, int32_t dimensions, const int64_t* shape,
                                    const int64_t* start, const int64_t* count, bool column_major);
std::shared_ptr<Type> make_native(MPI_Datatype datatype);
std::shared_ptr<Type> make_with_field_names(const Type& type, const char* field_names);

// "position, mass" is two names. Null is none.
std::vector<std::string> split_field_names(const char* list);
// That there is one for each of the type's parts, and that they differ.
void require_field_names(std::span<const std::string> names, const Type& type);

}  // namespace mpimgr::core
