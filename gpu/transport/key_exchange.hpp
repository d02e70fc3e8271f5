#pragma once

#include <openssl/ssl.h>

namespace warproom {

/// Some systems put P-384 first, which adds milliseconds to every run at each end. From OpenSSL 3.5 the
/// system's list is left alone, because it holds post-quantum groups that these would displace.
inline void prefer_quick_key_exchange(SSL* client) {
    if (OPENSSL_version_major() == 3 && OPENSSL_version_minor() < 5) {
        SSL_set1_groups_list(client, "X25519:P-256:P-384");
    }
}

} // namespace warproom
