#pragma once

// Keys, secrets and seals, all from OpenSSL.

#include "core/protocol/ticket.hpp"
#include "core/protocol/wire.hpp"

#include <string_view>

namespace warproom {

std::string to_hex(ByteView bytes);
/// Empty unless the text is pairs of hexadecimal digits.
std::optional<Bytes> from_hex(std::string_view text);

SecretKey random_key();
/// 128 random bits in hexadecimal: a token, or the secret of a code.
std::string random_secret();
std::string sha256_hex(std::string_view data);

/// HMAC-SHA-256. `purpose` keeps what was made for one use from passing in another.
SecretKey keyed_hash(std::string_view purpose, ByteView content, const SecretKey& key);

/// "CONTENT.HASH" in hexadecimal: anyone can read it, and only a holder of the key can make it.
std::string seal(std::string_view purpose, ByteView content, const SecretKey& key);
/// What sealed text claims, unchecked. Empty if it has another form.
std::optional<Bytes> sealed_content(std::string_view sealed);
bool is_sealed_with(std::string_view purpose, std::string_view sealed, const SecretKey& key);

} // namespace warproom
