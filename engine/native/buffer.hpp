// A growable array for the kernels' large arrays.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__linux__) && !defined(BPELAB_CHECKED)
#include <sys/mman.h>
#define BPELAB_MAPPED 1
#endif

namespace bpelab {

// Like std::vector for plain data, with two differences that matter at 100 MB: on Linux it
// grows by remapping, so the old and the new copy never exist side by side, and it asks for
// huge pages, which spares most page faults and TLB misses. Fresh memory is all zeros.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;
    explicit Buffer(size_t size) { resize(size); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() { release(); }

    size_t size() const { return size_; }
    T* begin() const { return data_; }
    T* end() const { return data_ + size_; }
    T& operator[](size_t index) const { return data_[index]; }

    void resize(size_t size) {
        if (size * sizeof(T) > bytes_) grow(size * sizeof(T));
        size_ = size;
    }
    void push_back(const T& value) {
        resize(size_ + 1);
        data_[size_ - 1] = value;
    }
    void append(const T* values, size_t count) {
        if (count == 0) return;
        resize(size_ + count);
        std::memcpy(end() - count, values, count * sizeof(T));
    }

private:
    void swap(Buffer& other) {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(bytes_, other.bytes_);
    }

#ifdef BPELAB_MAPPED
    static constexpr size_t kPage = 4096, kHugePage = size_t{2} << 20;

    [[gnu::noinline]] void grow(size_t needed) {
        size_t bytes = std::max(needed, 2 * bytes_);
        const size_t unit = bytes >= kHugePage ? kHugePage : kPage;
        bytes = (bytes + unit - 1) / unit * unit;
        // A new hash table is read before it is written, which would fault twice on each small page.
        const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (unit == kPage ? MAP_POPULATE : 0);
        void* memory = data_ ? mremap(data_, bytes_, bytes, MREMAP_MAYMOVE)
                             : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        if (unit == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
        data_ = static_cast<T*>(memory);
        bytes_ = bytes;
    }
    void release() {
        if (data_) munmap(data_, bytes_);
    }
#else
    void grow(size_t needed) {
        const size_t bytes = std::max(needed, bytes_ + bytes_ / 2);
        char* memory = static_cast<char*>(std::realloc(data_, bytes));
        if (!memory) throw std::bad_alloc();
        std::memset(memory + bytes_, 0, bytes - bytes_);
        data_ = reinterpret_cast<T*>(memory);
        bytes_ = bytes;
    }
    void release() { std::free(data_); }
#endif

    T* data_ = nullptr;
    size_t size_ = 0, bytes_ = 0;
};

}  // namespace bpelab
