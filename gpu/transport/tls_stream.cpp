#include "gpu/transport/tls_stream.hpp"

#include "gpu/transport/byte_queue.hpp"
#include "gpu/transport/key_exchange.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <exception>

namespace warproom {
namespace {

constexpr std::size_t record_size = 16 * 1024;
constexpr std::string_view key_identity = "warproom-run";
constexpr unsigned char aes_128_gcm_sha256[] = {0x13, 0x01};

/// What lies below OpenSSL. Buffering here turns a system call per record into one per sixteen.
struct Ciphertext {
    Socket socket;
    SecretKey key{};
    ByteQueue incoming;
    ByteQueue outgoing;
    bool ran_dry = false;       ///< OpenSSL's last read found nothing
    std::exception_ptr failure; ///< carried round OpenSSL's C frames

    bool send_some() {
        if (outgoing.size() != 0) {
            outgoing.drop(socket.write_some(outgoing.content()));
        }
        return outgoing.size() == 0;
    }
};

int write_ciphertext(BIO* bio, const char* data, int size) {
    static_cast<Ciphertext*>(BIO_get_data(bio))->outgoing.append(std::as_bytes(std::span(data, size)));
    return size;
}

int read_ciphertext(BIO* bio, char* into, int size) {
    auto& below = *static_cast<Ciphertext*>(BIO_get_data(bio));
    BIO_clear_retry_flags(bio);
    try {
        if (below.incoming.size() == 0) {
            below.incoming.grow(below.socket.read_some(below.incoming.room(Channel::ideal_backlog)));
        }
    } catch (const Failure&) {
        below.failure = std::current_exception();
        return -1;
    }
    below.ran_dry = below.incoming.size() == 0;
    if (below.ran_dry) {
        BIO_set_retry_read(bio);
        return -1;
    }
    return static_cast<int>(below.incoming.take(std::as_writable_bytes(std::span(into, size))));
}

const BIO_METHOD* ciphertext_method() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "warproom");
        BIO_meth_set_write(made, write_ciphertext);
        BIO_meth_set_read(made, read_ciphertext);
        BIO_meth_set_ctrl(made,
                          [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
        return made;
    }();
    return method;
}

SSL_SESSION* session_with_key(SSL* ssl) {
    const SecretKey& key = static_cast<Ciphertext*>(SSL_get_app_data(ssl))->key;
    SSL_SESSION* session = SSL_SESSION_new();
    if (session == nullptr ||
        SSL_SESSION_set1_master_key(session, reinterpret_cast<const unsigned char*>(key.data()),
                                    key.size()) != 1 ||
        SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, aes_128_gcm_sha256)) != 1 ||
        SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION) != 1) {
        SSL_SESSION_free(session);
        return nullptr;
    }
    return session;
}

int offer_key(SSL* ssl, const EVP_MD*, const unsigned char** identity, std::size_t* size,
              SSL_SESSION** session) {
    *identity = reinterpret_cast<const unsigned char*>(key_identity.data());
    *size = key_identity.size();
    *session = session_with_key(ssl);
    return *session != nullptr ? 1 : 0;
}

int find_key(SSL* ssl, const unsigned char*, std::size_t, SSL_SESSION** session) {
    *session = session_with_key(ssl);
    return *session != nullptr ? 1 : 0;
}

Failure tls_failure() {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    return {Cause::unreachable, std::string("The encrypted connection failed (") +
                                    (reason != nullptr ? reason : "closed") + ")."};
}

SSL_CTX* make_context(Channel::Side side) {
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
    const bool is_program = side == Channel::Side::program;
    SSL_CTX* context = SSL_CTX_new(is_program ? TLS_client_method() : TLS_server_method());
    if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
        SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") != 1) {
        throw tls_failure();
    }
    if (is_program) {
        SSL_CTX_set_psk_use_session_callback(context, offer_key);
        // No certificate is trusted, so a peer without the key cannot fall back on one.
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    } else {
        SSL_CTX_set_psk_find_session_callback(context, find_key);
        SSL_CTX_set_num_tickets(context, 0);
    }
    return context;
}

SSL_CTX* context_for(Channel::Side side) {
    if (side == Channel::Side::program) {
        static SSL_CTX* const program = make_context(side);
        return program;
    }
    static SSL_CTX* const worker = make_context(side);
    return worker;
}

} // namespace

struct TlsStream::State {
    Ciphertext below;
    std::unique_ptr<SSL, decltype(&SSL_free)> ssl{nullptr, SSL_free};
    ByteQueue unencrypted; ///< small writes gather here, to share a record
    ByteQueue decrypted;   ///< small reads are served from here, as each call into OpenSSL is dear

    std::size_t decrypt(std::span<std::byte> into) {
        std::size_t received = 0;
        if (SSL_read_ex(ssl.get(), into.data(), into.size(), &received) != 1) {
            expect_more_input();
        }
        return received;
    }

    void encrypt(ByteView data) const {
        std::size_t written = 0;
        if (!data.empty() && SSL_write_ex(ssl.get(), data.data(), data.size(), &written) != 1) {
            throw tls_failure();
        }
    }

    void encrypt_gathered() {
        encrypt(unencrypted.content());
        unencrypted.drop(unencrypted.size());
    }

    /// Returns only if OpenSSL's last call was merely short of input. SSL_get_error is not asked, because it
    /// reads an error queue that the program's own use of OpenSSL may have filled.
    void expect_more_input() {
        if (below.failure) {
            ERR_clear_error();
            std::rethrow_exception(below.failure);
        }
        if (!std::exchange(below.ran_dry, false)) {
            throw tls_failure();
        }
    }
};

void TlsStream::prepare(Side side) {
    context_for(side);
}

TlsStream::TlsStream(Side side, Socket socket, const SecretKey& key, Socket::Timeout handshake_limit)
    : state_(std::make_unique<State>()) {
    Ciphertext& below = state_->below;
    below.socket = std::move(socket);
    below.socket.send_at_once();
    below.key = key;
    state_->ssl.reset(SSL_new(context_for(side)));
    SSL* ssl = state_->ssl.get();
    BIO* bio = ssl != nullptr ? BIO_new(ciphertext_method()) : nullptr;
    if (bio == nullptr) {
        throw tls_failure();
    }
    BIO_set_data(bio, &below);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl, bio, bio);
    SSL_set_app_data(ssl, &below);
    if (side == Side::program) {
        prefer_quick_key_exchange(ssl);
    }

    const auto deadline = std::chrono::steady_clock::now() + handshake_limit;
    for (;;) {
        const int result = side == Side::program ? SSL_connect(ssl) : SSL_accept(ssl);
        below.socket.write_all(below.outgoing.content(), handshake_limit);
        below.outgoing.drop(below.outgoing.size());
        if (result == 1) {
            return;
        }
        state_->expect_more_input();
        const auto left = std::chrono::ceil<Socket::Timeout>(deadline - std::chrono::steady_clock::now());
        if (left.count() <= 0 || below.socket.wait(POLLIN, left) == 0) {
            throw Failure(Cause::unreachable, "The other side did not finish the TLS handshake in time.");
        }
    }
}

TlsStream::~TlsStream() = default;

const Socket& TlsStream::socket() const {
    return state_->below.socket;
}

void TlsStream::queue(ByteView data) {
    if (data.size() < record_size) {
        state_->unencrypted.append(data);
    } else {
        state_->encrypt_gathered();
        state_->encrypt(data);
    }
}

std::size_t TlsStream::backlog() const {
    return state_->unencrypted.size() + state_->below.outgoing.size();
}

bool TlsStream::send_some() {
    state_->encrypt_gathered();
    return state_->below.send_some();
}

std::size_t TlsStream::receive_some(std::span<std::byte> into) {
    ByteQueue& decrypted = state_->decrypted;
    if (decrypted.size() == 0) {
        if (into.size() >= record_size) {
            return state_->decrypt(into);
        }
        decrypted.grow(state_->decrypt(decrypted.room(record_size)));
    }
    return decrypted.take(into);
}

} // namespace warproom
