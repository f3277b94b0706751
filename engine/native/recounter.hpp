// Counting a text's tokens at every step of a model that loses tokens.
// The definition is bpelab/kernels/python/recount.py.
#pragma once

#include "id_model.hpp"

namespace bpelab {

// The steps from which each token is removed, and is split. bpelab/kernels/schedule.py explains them.
struct Schedule {
    static constexpr uint32_t kNever = INT32_MAX;
    std::vector<uint32_t> removed_at, split_at;
};

// From `step` on, the token with this id occurs `amount` times more.
struct Change {
    int64_t step, id, amount;
};

// Lists of ids, one after another. A character that has no id is -1.
struct IdLists {
    std::vector<int64_t> ids, ends;
};

// It never changes, so threads share it. Schedules are by id.
class Recounter {
public:
    explicit Recounter(const IdRules& rules);

    std::vector<Change> recount(WordList words, const Schedule& schedule) const;  // by step
    IdLists parts(const std::vector<uint32_t>& ids, const Schedule& schedule) const;

private:
    Schedule by_token(const Schedule& by_id) const;

    IdModel model_;
    TextList tokens_;
    std::vector<uint32_t> ids_;  // by token
};

}  // namespace bpelab
