#include "io/text/zipped_xml.h"

#include <expat.h>
#include <zip.h>

#include <exception>
#include <utility>

#include "engine/base/error.h"

namespace cosift {

namespace {

std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

// Carries a listener's exceptions past expat, which is C.
class Parser {
 public:
  Parser(const ZippedXml& archive, const XmlListener& listener)
      : archive_(archive), listener_(listener) {
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), open, close);
    XML_SetCharacterDataHandler(expat_.get(), add_text);
  }

  // An empty chunk ends the document.
  void feed(std::string_view chunk) {
    // expat holds a whole tag, and may scan it again with each chunk.
    constexpr Index longest_tag = 4'000'000;
    since_tag_ += std::ssize(chunk);
    const XML_Status status = XML_Parse(expat_.get(), chunk.data(), static_cast<int>(chunk.size()),
                                        chunk.empty() ? XML_TRUE : XML_FALSE);
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK)
      archive_.refuse_damaged(XML_ErrorString(XML_GetErrorCode(expat_.get())));
    if (since_tag_ > longest_tag) archive_.refuse_damaged("a cell has over 4 MB");
  }

 private:
  template <class Work>
  static void at_tag(void* self, Work work) {
    Parser& parser = *static_cast<Parser*>(self);
    try {
      if (!parser.failure_) work(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
      XML_StopParser(parser.expat_.get(), XML_FALSE);
    }
    parser.text_.clear();
    parser.since_tag_ = 0;
  }

  static void open(void* self, const char* name, const char** attributes) {
    at_tag(self, [&](Parser& parser) {
      constexpr int deepest = 100;
      if (++parser.depth_ > deepest) parser.archive_.refuse_damaged("its XML is nested too deep");
      parser.listener_.open({local_name(name), attributes});
    });
  }

  static void close(void* self, const char* name) {
    at_tag(self, [&](Parser& parser) {
      --parser.depth_;
      if (parser.listener_.close) parser.listener_.close(local_name(name), parser.text_);
    });
  }

  static void add_text(void* self, const char* text, int size) {
    static_cast<Parser*>(self)->text_.append(text, size);
  }

  const ZippedXml& archive_;
  const XmlListener& listener_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_{XML_ParserCreate(nullptr),
                                                                 XML_ParserFree};
  std::string text_;
  std::exception_ptr failure_;
  Index since_tag_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string_view XmlTag::attribute(std::string_view wanted) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == wanted) return pair[1];
  }
  return {};
}

ZippedXml::ZippedXml(std::string file, Index most_bytes)
    : file_(std::move(file)), most_bytes_(most_bytes) {
  zip* const opened = zip_open(file_.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) refuse_damaged("its list of contents cannot be read");
  archive_.reset(opened, zip_discard);
}

bool ZippedXml::has(const std::string& part) const {
  return zip_name_locate(archive_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

void ZippedXml::parse(const std::string& part, const XmlListener& listener) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(
      zip_fopen(archive_.get(), part.c_str(), ZIP_FL_NOCASE), zip_fclose);
  zip_stat_t claimed{};
  if (!stream || zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &claimed) != 0)
    refuse_damaged(fmt::format("{:.60}: {}", part, zip_strerror(archive_.get())));
  if (std::cmp_greater(claimed.size, most_bytes_ - unpacked_)) refuse_too_large();
  const Index end = unpacked_ + static_cast<Index>(claimed.size);
  Parser parser(*this, listener);
  std::string chunk(std::size_t{1} << 16, '\0');
  for (Index count = 1; count > 0;) {
    count = zip_fread(stream.get(), chunk.data(), chunk.size());
    if (count < 0) refuse_damaged(zip_file_strerror(stream.get()));
    unpacked_ += count;
    if (unpacked_ > end) refuse_damaged("a part is larger than it claims");
    parser.feed(std::string_view(chunk).substr(0, count));
  }
}

void ZippedXml::refuse_damaged(std::string_view cause) const {
  throw input_error("'{}' is truncated or damaged ({}). Copy or save it again.", file_, cause);
}

void ZippedXml::refuse_too_large() const {
  throw input_error(
      "'{}' unpacks to over {} MB, the limit for a workbook. Save the table as CSV UTF-8.", file_,
      most_bytes_ / 1'000'000);
}

}  // namespace cosift
