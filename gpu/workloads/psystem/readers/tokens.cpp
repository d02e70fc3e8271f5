#include "gpu/workloads/psystem/readers/tokens.hpp"

#include <algorithm>

namespace warproom::psystem {
namespace {

bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_';
}

} // namespace

Tokens::Tokens(const Source& source) : source_(&source), rest_(source.text()) {
    take();
}

bool Tokens::at_name() const {
    return !token_.empty() && is_letter(token_.front());
}

bool Tokens::at_number() const {
    return !token_.empty() && is_digit(token_.front());
}

void Tokens::skip_space() {
    const auto skip_to = [&](std::size_t offset) { rest_.remove_prefix(std::min(offset, rest_.size())); };
    for (;;) {
        skip_to(rest_.find_first_not_of(" \t\r\n\f\v"));
        if (rest_.starts_with("//")) {
            skip_to(rest_.find_first_of("\r\n"));
        } else if (rest_.starts_with("\xC2\xA0")) { // the no-break space of text copied from a web page
            skip_to(2);
        } else if (rest_.starts_with("/*")) {
            const std::size_t end = rest_.find("*/", 2);
            if (end == std::string_view::npos) {
                throw source_->mistake(rest_, "This comment never ends. Close it with '*/'.");
            }
            skip_to(end + 2);
        } else {
            return;
        }
    }
}

std::size_t Tokens::token_length() const {
    const char first = rest_.front();
    if (is_letter(first) || is_digit(first) || first == '@') {
        const auto continues = [](char character) { return is_letter(character) || is_digit(character); };
        return std::find_if_not(rest_.begin() + 1, rest_.end(), continues) - rest_.begin();
    }
    if (first == '"') {
        const std::size_t end = rest_.find_first_of("\"\r\n", 1);
        if (end == std::string_view::npos || rest_[end] != '"') {
            throw source_->mistake(rest_, "This quotation never ends. Close it with '\"'.");
        }
        return end + 1;
    }
    if (first < ' ' || first > '~') {
        throw source_->mistake(rest_, "Outside comments, P-Lingua has only ASCII characters. If this is a "
                                      "typographic quote, dash or arrow, type it as ', - or -->.");
    }
    for (const std::string_view sign : {"-->", "->", "<=", "<>", "+="}) {
        if (rest_.starts_with(sign)) {
            return sign.size();
        }
    }
    return 1;
}

std::string_view Tokens::take() {
    const std::string_view taken = token_;
    skip_space();
    token_ = rest_.substr(0, rest_.empty() ? 0 : token_length());
    rest_.remove_prefix(token_.size());
    return taken;
}

bool Tokens::take_if(std::string_view text) {
    return at(text) && !take().empty();
}

std::string_view Tokens::expect(std::string_view text) {
    if (!at(text)) {
        throw unexpected(in_quotes(text));
    }
    return take();
}

std::string_view Tokens::expect_name(const std::string& what) {
    if (!at_name()) {
        throw unexpected(what);
    }
    return take();
}

Failure Tokens::unexpected(const std::string& what) const {
    return source_->mistake(token_, "Expected " + what + ", but found " + in_quotes(token_) + ".");
}

} // namespace warproom::psystem
