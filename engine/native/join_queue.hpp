// The joins of a long word that wait for their turn.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "text.hpp"

namespace bpelab {

// Two neighbours that can join, by the places of their first letter and of the one after their last.
struct JoinCandidate {
    uint32_t rank, start, end;
};

// Gives out candidates by rank, and then from left to right.
//
// Those of one rank mostly come from left to right. They are then linked into a *run*, of which only the
// first is in the heap. So a word that repeats itself has a heap of a few runs, and takes linear time.
class JoinQueue {
public:
    bool is_empty() const { return heap_.empty(); }
    void clear() {
        nodes_.clear();
        heap_.clear();
        first_free_ = kNone;
    }

    void push(JoinCandidate candidate) {
        uint32_t& latest = latest_[candidate.rank % latest_.size()];
        const bool goes_on = latest < nodes_.size() && nodes_[latest].can_lead_to(candidate);
        const uint32_t node = new_node(candidate);
        if (goes_on) nodes_[latest].next = node;
        else add_run(node);
        latest = node;
    }

    JoinCandidate pop() {
        std::pop_heap(heap_.begin(), heap_.end(), std::greater<>());
        const uint32_t node = heap_.back().node;
        heap_.pop_back();
        const Node first = nodes_[node];
        if (first.next != kNone) add_run(first.next);
        nodes_[node] = {{kNone, 0, 0}, first_free_};
        first_free_ = node;
        return first.candidate;
    }

private:
    // A free one has no rank, and leads to the next free one.
    struct Node {
        JoinCandidate candidate;
        uint32_t next;

        bool can_lead_to(JoinCandidate other) const {
            return candidate.rank == other.rank && candidate.start <= other.start && next == kNone;
        }
    };
    struct Run {
        uint64_t order;  // of its first candidate
        uint32_t node;
        bool operator>(const Run& other) const { return order > other.order; }
    };

    uint32_t new_node(JoinCandidate candidate) {
        uint32_t node = first_free_;
        if (node != kNone) {
            first_free_ = nodes_[node].next;
        } else {
            node = u32(nodes_.size());
            nodes_.emplace_back();
        }
        nodes_[node] = {candidate, kNone};
        return node;
    }
    void add_run(uint32_t node) {
        const JoinCandidate& first = nodes_[node].candidate;
        heap_.push_back({uint64_t{first.rank} << 32 | first.start, node});
        std::push_heap(heap_.begin(), heap_.end(), std::greater<>());
    }

    std::vector<Node> nodes_;
    uint32_t first_free_ = kNone;
    std::vector<Run> heap_;
    std::array<uint32_t, 1021> latest_{};  // by rank, the node that was pushed last; it may be another's by now
};

}  // namespace bpelab
