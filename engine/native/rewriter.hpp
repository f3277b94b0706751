// Writing a text again, with separators put in and spaces left out.
#pragma once

#include <string>

#include "buffer.hpp"
#include "text.hpp"

namespace bpelab {

// Writes a text with changes, which come in the text's order. It is copied only up to each change.
class Rewriter {
public:
    Rewriter(Text text, const std::string& separator, Buffer<char>& output)
        : text_(text), joint_size_(separator.size() + 1), joint_(separator + std::string(kStride, ' ')), output_(output) {}

    // Copies the text's first bytes, and counts places from there on.
    void pass_over(size_t bytes) {
        append(text_, 0, bytes);
        text_.remove_prefix(bytes);
    }
    void cut_at(size_t place) {
        copy_to(place);
        append(joint_, 0, joint_size_);
    }
    void leave_out(size_t from, size_t to) {
        copy_to(from);
        copied_ = to;
    }
    Text finish() {
        copy_to(text_.size());
        return {output_.begin(), written_};
    }

private:
    static constexpr size_t kStride = 16;

    void copy_to(size_t place) {
        append(text_, copied_, place - copied_);
        copied_ = place;
    }
    // Most pieces are short, and for those a copy of a fixed size, which overshoots, is the quickest.
    void append(Text source, size_t from, size_t size) {
        if (written_ + size + kStride > output_.size()) output_.resize(2 * (written_ + size + kStride));
        if (size <= kStride && from + kStride <= source.size()) std::memcpy(&output_[written_], &source[from], kStride);
        else if (size > 0) std::memcpy(&output_[written_], &source[from], size);
        written_ += size;
    }

    Text text_;
    const size_t joint_size_;
    const std::string joint_;  // the separator and a space, with room to overshoot
    Buffer<char>& output_;
    size_t copied_ = 0, written_ = 0;
};

}  // namespace bpelab
