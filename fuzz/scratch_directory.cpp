// The fuzz targets' file access: a scratch directory, and the wrappers to which the linker's --wrap option
// redirects Orrery's calls of open() and mmap().
#include "fuzz.hpp"

#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

namespace orrery::fuzz {

const std::filesystem::path& get_scratch_directory() {
  static const std::filesystem::path directory = std::filesystem::current_path() / "scratch";
  return directory;
}

std::filesystem::path write_scratch_file(const std::string& file_name, std::string_view contents) {
  std::filesystem::path path = get_scratch_directory() / file_name;
  // Remove the file first: some file systems flush an overwritten file to disk, which is slow.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

}  // namespace orrery::fuzz

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the linker prescribes these names
extern "C" {

int __real_open(const char* path, int flags, mode_t mode);
void* __real_mmap(void* address, std::size_t size, int protection, int flags, int descriptor, off_t offset);

/// Fails with EACCES if `path` is opened read-only and is outside the scratch directory, because an input can
/// refer to any file.
int __wrap_open(const char* path, int flags, mode_t mode) {
  const std::string normalized_path = std::filesystem::path(path).lexically_normal();
  const std::string scratch_prefix = orrery::fuzz::get_scratch_directory() / "";
  if ((flags & O_ACCMODE) != O_RDONLY || normalized_path.starts_with(scratch_prefix))
    return __real_open(path, flags, mode);
  errno = EACCES;
  return -1;
}

/// Poisons the zero padding between the end of a mapped file and the end of its last page, where
/// AddressSanitizer would otherwise not detect an overread.
void* __wrap_mmap(void* address, std::size_t size, int protection, int flags, int descriptor, off_t offset) {
  void* mapping = __real_mmap(address, size, protection, flags, descriptor, offset);
  if (descriptor >= 0 && mapping != MAP_FAILED) {
    const std::size_t padding_size = (0 - size) % ::getpagesize();
    __asan_poison_memory_region(static_cast<char*>(mapping) + size, padding_size);
  }
  return mapping;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
