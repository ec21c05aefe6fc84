#include "io/mapped_file.hpp"

#include "io/file_descriptor.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace orrery::detail {

MappedFile::MappedFile(const std::filesystem::path& path) {
  struct stat status{};
  const auto require_regular_file = [&](int stat_result) {
    if (stat_result != 0) throw_errno();
    if (!S_ISREG(status.st_mode))
      throw Error(S_ISDIR(status.st_mode) ? "is a directory" : "not a regular file");
  };
  // `path` is untrusted. Call stat() first, because open() on a device file can have side effects.
  require_regular_file(::stat(path.c_str(), &status));
  // If a FIFO has replaced the file since stat(), O_NONBLOCK keeps open() from waiting for a writer.
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  require_regular_file(::fstat(file.get(), &status));
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ == 0) return;
  void* address = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) throw_errno();
  data_.reset(static_cast<char*>(address), [size = size_](char* data) { ::munmap(data, size); });
}

}  // namespace orrery::detail
