#include "gpu/transport/hub/pinned_stream.hpp"

#include "gpu/transport/key_exchange.hpp"

#include "core/protocol/secret.hpp"
#include "core/protocol/upkeep/versions.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

namespace warproom {
namespace {

constexpr int chunk_bytes = 16 * 1024;

SSL* make_tls(const std::string& host, Trust trust) {
    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                    SSL_CTX_free);
    SSL* tls = context ? SSL_new(context.get()) : nullptr;
    if (tls == nullptr) {
        throw Failure(Cause::internal, "OpenSSL failed. Check its installation and its openssl.cnf.");
    }
    if (trust == Trust::pinned_key) {
        SSL_set_alpn_protos(tls, reinterpret_cast<const unsigned char*>(pinning_offer.data()),
                            pinning_offer.size());
    } else if (SSL_CTX_set_default_verify_paths(context.get()) != 1 || host.empty() ||
               SSL_set1_host(tls, host.c_str()) != 1) {
        SSL_free(tls);
        throw Failure(Cause::bad_input,
                      "OpenSSL cannot check a certificate for '" + host + "'. Use a sign-in code.");
    }
    SSL_set_min_proto_version(tls, TLS1_3_VERSION);
    prefer_quick_key_exchange(tls);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_connect_state(tls);
    return tls;
}

std::string fingerprint_of(const X509* certificate) {
    unsigned char* encoded = nullptr;
    const int size = certificate ? i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &encoded) : 0;
    if (size <= 0) {
        return "none";
    }
    const std::string key(encoded, encoded + size);
    OPENSSL_free(encoded);
    return sha256_hex(key);
}

} // namespace

PinnedStream::PinnedStream(const HubAddress& hub, Socket::Timeout limit, Trust trust)
    : socket_(Socket::connect_tcp(hub.host, hub.port, limit)), tls_(make_tls(hub.host, trust), SSL_free) {
    ERR_clear_error();
    for (int result = 0; (result = SSL_do_handshake(tls_.get())) != 1;) {
        receive_more(result, limit);
    }
    // The handshake's last message waits to travel with the first request.
    trust == Trust::pinned_key ? check_certificate(hub) : check_authority(hub);
}

void PinnedStream::check_authority(const HubAddress& hub) const {
    const long verdict = SSL_get_verify_result(tls_.get());
    if (SSL_get0_peer_certificate(tls_.get()) == nullptr || verdict != X509_V_OK) {
        throw Failure(Cause::wrong_certificate,
                      "No authority that this machine trusts vouches for " + hub.host + " (" +
                          X509_verify_cert_error_string(verdict) +
                          "). Nothing was sent to it. Ask your instructor for a sign-in code.");
    }
}

void PinnedStream::check_certificate(const HubAddress& hub) const {
    const std::string shown = fingerprint_of(SSL_get0_peer_certificate(tls_.get()));
    if (shown != hub.fingerprint) {
        throw Failure(
            Cause::wrong_certificate,
            "The server at " + hub.host + ":" + std::to_string(hub.port) +
                " has the wrong certificate: its fingerprint is " + shown + ", and the hub's is " +
                hub.fingerprint +
                ". Nothing was sent to it. If the hub was set up anew, ask your admin for a new code.");
    }
}

void PinnedStream::write(std::string_view data, Socket::Timeout limit) {
    ERR_clear_error();
    if (SSL_write(tls_.get(), data.data(), static_cast<int>(data.size())) <= 0) {
        throw Failure(Cause::unreachable, "The connection broke.");
    }
    send_pending(limit);
}

void PinnedStream::read_into(std::string& buffer, Socket::Timeout limit) {
    ERR_clear_error();
    char chunk[chunk_bytes];
    int result = 0;
    while ((result = SSL_read(tls_.get(), chunk, chunk_bytes)) <= 0) {
        receive_more(result, limit);
    }
    buffer.append(chunk, result);
}

bool PinnedStream::has_hung_up() const {
    return socket_.wait(POLLIN, {}) != 0;
}

void PinnedStream::interrupt() const {
    ::shutdown(socket_.descriptor(), SHUT_RDWR);
}

void PinnedStream::send_pending(Socket::Timeout limit) {
    BIO* outgoing = SSL_get_wbio(tls_.get());
    char* data = nullptr;
    const long size = BIO_get_mem_data(outgoing, &data);
    socket_.write_all(std::as_bytes(std::span(data, static_cast<std::size_t>(size))), limit);
    BIO_reset(outgoing);
}

void PinnedStream::receive_more(int result, Socket::Timeout limit) {
    const int error = SSL_get_error(tls_.get(), result);
    if (error != SSL_ERROR_WANT_READ) {
        ERR_clear_error();
        throw Failure(Cause::unreachable, error == SSL_ERROR_ZERO_RETURN
                                              ? "The other side closed the connection."
                                              : "What answered there does not speak TLS 1.3 as a hub does.");
    }
    send_pending(limit);
    if (socket_.wait(POLLIN, limit) == 0) {
        throw Failure(Cause::unreachable, "It did not answer in time.");
    }
    std::byte chunk[chunk_bytes];
    BIO_write(SSL_get_rbio(tls_.get()), chunk, static_cast<int>(socket_.read_some(chunk)));
}

} // namespace warproom
