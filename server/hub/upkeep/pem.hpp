#pragma once

// OpenSSL's keys and certificates, owned, and their way to and from text.

#include "core/failure/failure.hpp"

#include <openssl/pem.h>

#include <memory>

namespace warproom::pem {

using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Signed = std::unique_ptr<X509, decltype(&X509_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

inline void require(bool succeeded) {
    if (!succeeded) {
        throw Failure(Cause::internal,
                      "OpenSSL could not make the hub's certificate. Check its installation.");
    }
}

/// What `write` puts into an OpenSSL stream.
template <class Write>
std::string written_by(Write write) {
    const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
    require(buffer && write(buffer.get()) >= 0);
    char* data = nullptr;
    const long size = BIO_get_mem_data(buffer.get(), &data);
    return size > 0 ? std::string(data, static_cast<std::size_t>(size)) : std::string();
}

inline Buffer reading(const std::string& text) {
    return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

/// Null if there is none, or it needs a passphrase.
inline Key read_key(const std::string& text) {
    char no_passphrase[] = "";
    return {PEM_read_bio_PrivateKey(reading(text).get(), nullptr, nullptr, no_passphrase), EVP_PKEY_free};
}

/// The next one; null after the last.
inline Signed read_certificate(BIO* input) {
    char no_passphrase[] = "";
    return {PEM_read_bio_X509(input, nullptr, nullptr, no_passphrase), X509_free};
}

inline std::string text_of(const Key& key) {
    return written_by([&](BIO* out) {
        return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr) - 1;
    });
}

inline std::string text_of(const Signed& certificate) {
    return written_by([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()) - 1; });
}

} // namespace warproom::pem
