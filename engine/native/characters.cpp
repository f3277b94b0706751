#include "characters.hpp"

#include <algorithm>
#include <iterator>

namespace bpelab {
namespace {

// Each run of one kind, in order: its first code point, then two hexadecimal digits for its kind.
constexpr uint32_t kRuns[] = {
#include "unicode16.inc"
};

uint32_t first_code(uint32_t run) { return run >> 8; }
Kinds kind_of(uint32_t run) { return static_cast<Kinds>(run & 0xFF); }

}  // namespace

KindTable::KindTable() {
    const uint32_t* run = std::begin(kRuns);
    const auto run_end = [&] { return run + 1 == std::end(kRuns) ? UINT32_MAX : first_code(run[1]); };
    Page page;
    for (uint32_t number = 0; number < page_numbers_.size(); ++number) {
        const uint32_t first = number * 256;
        for (uint32_t filled = 0; filled < 256;) {
            if (first + filled == run_end()) ++run;
            const uint32_t stop = std::min(run_end() - first, uint32_t{256});
            std::fill(page.begin() + filled, page.begin() + stop, kind_of(*run));
            filled = stop;
        }
        if (number > 0 && page == pages_[page_numbers_[number - 1]]) {
            page_numbers_[number] = page_numbers_[number - 1];
            continue;
        }
        // Unicode 16 has under 256 distinct pages, so a byte holds the number.
        const auto found = std::find(pages_.begin(), pages_.end(), page);
        page_numbers_[number] = static_cast<uint8_t>(found - pages_.begin());
        if (found == pages_.end()) pages_.push_back(page);
    }
    ascii_ = pages_[0];
}

const KindTable& KindTable::shared() {
    static const KindTable table;
    return table;
}

}  // namespace bpelab
