#include "io/text_file.hpp"

#include "core/format.hpp"
#include "io/mapped_file.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail {

std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes) {
  const MappedFile mapped(file);
  if (mapped.bytes().empty()) throw Error("the file is empty");
  if (mapped.bytes().size() > max_bytes)
    throw_error("the file has {} bytes, over the limit of {} MB", mapped.bytes().size(),
                max_bytes / 1'000'000);
  return std::string(TextScanner(mapped.bytes()).remaining());
}

}  // namespace orrery::detail
