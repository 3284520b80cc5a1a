// The two files of a sealed launch, in the machine's own byte order.
//
//   input:   for each call, a Request and its input
//   output:  a Device, then for each call a Timing and its output
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "call.h"

struct Request {
  Shape shape;
  uint64_t is_timed, input_bytes, output_bytes;
};

struct Device {
  double peak_bytes_per_us;
};

struct Timing {
  // Between the device's events on either side of the plan's launches.
  double device_us;
  // By the host's clock, until the whole device is idle: with the launches, and with none.
  double host_us, empty_host_us;
};

using Bytes = std::vector<unsigned char>;

[[noreturn, gnu::format(printf, 1, 2)]] inline void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(1);
}

// Unbuffered, so that no part of a later call's input is in memory before its time.
class File {
 public:
  File(const char* path, const char* mode) : path_(path), stream_(fopen(path, mode)) {
    if (!stream_) fail("cannot open %s", path);
    setvbuf(stream_, nullptr, _IONBF, 0);
  }
  File(const File&) = delete;
  ~File() { fclose(stream_); }

  bool has_more() { return ungetc(fgetc(stream_), stream_) != EOF; }

  template <class Record>
  Record read() {
    Record record;
    fill(&record, sizeof record);
    return record;
  }

  Bytes read(size_t count) {
    Bytes bytes(count);
    fill(bytes.data(), count);
    return bytes;
  }

  void write(const void* bytes, size_t count) {
    if (fwrite(bytes, 1, count, stream_) != count) fail("cannot write %s", path_);
  }

 private:
  void fill(void* bytes, size_t count) {
    if (fread(bytes, 1, count, stream_) != count) fail("%s ends early", path_);
  }

  const char* path_;
  FILE* stream_;
};
