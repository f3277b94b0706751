// What the caches of words have in common, which all the threads of a job read and fill at once.
//
// A cache has a fixed amount of room, and takes no lock. Its entries lie in order of arrival, which in real text
// packs the frequent words together. An entry is written in full before a slot names it, and neither ever changes,
// so a reader needs nothing but the slot's value.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "hash_tables.hpp"

namespace bpelab {

// The slots of an open-addressing table. Each is 0 while it is free, and is set only once. Some must stay free.
class SharedSlots {
public:
    explicit SharedSlots(size_t power_of_two) : slots_(power_of_two) {}

    size_t size() const { return slots_.size(); }
    size_t home(uint64_t hash) const { return hash & (size() - 1); }
    size_t next(size_t slot) const { return home(slot + 1); }
    void prefetch(size_t slot) const { __builtin_prefetch(&slots_[slot]); }

    uint32_t operator[](size_t slot) const { return __atomic_load_n(&slots_[slot], __ATOMIC_ACQUIRE); }
    // Sets the slot if it is free, and says whether it was.
    bool take(size_t slot, uint32_t value) {
        uint32_t free = 0;
        return (*this)[slot] == 0 &&
               __atomic_compare_exchange_n(&slots_[slot], &free, value, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }

private:
    Buffer<uint32_t> slots_;
};

// The lock under which any cache is replaced. A fork waits for it, or the child would find it taken for good.
inline std::mutex& replacing_lock() {
    static std::mutex lock;
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { lock.lock(); }, [] { lock.unlock(); }, [] { lock.unlock(); });
    return lock;
}

// The cache that some threads share. Each goes on with the one that it has until that is full, and then asks again.
template <class Cache>
class CurrentCache {
public:
    explicit CurrentCache(std::shared_ptr<Cache> first = std::make_shared<Cache>()) : cache_(std::move(first)) {}

    std::shared_ptr<Cache> get() {
        const std::lock_guard<std::mutex> locked(lock_);
        if (cache_->is_full()) cache_ = cache_->successor();
        return cache_;
    }

private:
    std::mutex& lock_ = replacing_lock();
    std::shared_ptr<Cache> cache_;
};

}  // namespace bpelab
