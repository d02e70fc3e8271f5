#include "core/protocol/secret.hpp"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <charconv>

namespace warproom {
namespace {

void require(bool succeeded) {
    if (!succeeded) {
        throw Failure(Cause::internal, "OpenSSL failed. Check its installation and its openssl.cnf.");
    }
}

unsigned char* raw(SecretKey& key) {
    return reinterpret_cast<unsigned char*>(key.data());
}

} // namespace

std::string to_hex(ByteView bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const std::byte byte : bytes) {
        text += digits[std::to_integer<unsigned>(byte) / 16];
        text += digits[std::to_integer<unsigned>(byte) % 16];
    }
    return text;
}

std::optional<Bytes> from_hex(std::string_view text) {
    if (text.size() % 2 != 0) {
        return std::nullopt;
    }
    Bytes bytes;
    for (std::size_t at = 0; at < text.size(); at += 2) {
        std::uint8_t value = 0;
        const char* pair = text.data() + at;
        if (std::from_chars(pair, pair + 2, value, 16).ptr != pair + 2) {
            return std::nullopt;
        }
        bytes.push_back(std::byte{value});
    }
    return bytes;
}

SecretKey random_key() {
    SecretKey key{};
    require(RAND_bytes(raw(key), sizeof key) == 1);
    return key;
}

std::string random_secret() {
    const SecretKey key = random_key();
    return to_hex(std::span(key).first(16));
}

std::string sha256_hex(std::string_view data) {
    SecretKey hash{};
    require(SHA256(reinterpret_cast<const unsigned char*>(data.data()), data.size(), raw(hash)) != nullptr);
    return to_hex(hash);
}

SecretKey keyed_hash(std::string_view purpose, ByteView content, const SecretKey& key) {
    Bytes message = wire::encode(std::string(purpose));
    wire::append(message, content.data(), content.size());
    SecretKey hash{};
    require(HMAC(EVP_sha256(), key.data(), sizeof key, reinterpret_cast<const unsigned char*>(message.data()),
                 message.size(), raw(hash), nullptr) != nullptr);
    return hash;
}

std::string seal(std::string_view purpose, ByteView content, const SecretKey& key) {
    return to_hex(content) + "." + to_hex(keyed_hash(purpose, content, key));
}

std::optional<Bytes> sealed_content(std::string_view sealed) {
    return from_hex(sealed.substr(0, sealed.find('.')));
}

bool is_sealed_with(std::string_view purpose, std::string_view sealed, const SecretKey& key) {
    const auto content = sealed_content(sealed);
    if (!content) {
        return false;
    }
    // Comparing the whole text leaves each sealed message one spelling, so a used one can be recognised.
    const std::string genuine = seal(purpose, *content, key);
    return genuine.size() == sealed.size() &&
           CRYPTO_memcmp(genuine.data(), sealed.data(), sealed.size()) == 0;
}

} // namespace warproom
