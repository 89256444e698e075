#include "http/tlssession.h"

#include <QTcpSocket>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>

namespace laneway {
namespace {

/// OpenSSL's memory buffers never shrink, so they get one record's worth at a time.
constexpr qsizetype recordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
/// More than the header and tag of a record in any cipher that is offered.
constexpr qsizetype recordOverheadBytes = 64;
/// A client that provokes alerts and reads none must not fill the output without end.
constexpr qsizetype mostProvokedBytes = 64 << 10;

const char *lastReason()
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return reason != nullptr ? reason : "protocol error";
}

} // namespace

TlsSession::TlsSession(SSL_CTX *context, QTcpSocket *socket)
    : m_socket(socket), m_ssl(SSL_new(context), SSL_free)
{
    if (m_ssl)
        SSL_set_bio(m_ssl.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (m_ssl && SSL_get_rbio(m_ssl.get()) != nullptr && SSL_get_wbio(m_ssl.get()) != nullptr)
        SSL_set_accept_state(m_ssl.get());
    else
        fail("out of memory");
}

QByteArray TlsSession::read()
{
    const QByteArray records = m_socket->read(m_socket->bytesAvailable());
    if (records.isEmpty() || m_stage == Stage::Ended)
        return {};
    if (!std::exchange(m_hasInput, true) && records.front() != SSL3_RT_HANDSHAKE) {
        m_stage = Stage::Plain;
        return {};
    }

    const bool wasOpen = m_stage == Stage::Open;
    QByteArray data;
    data.reserve(records.size());
    for (qsizetype at = 0; at < records.size() && m_stage != Stage::Ended; at += recordBytes) {
        const auto count = int(std::min(recordBytes, records.size() - at));
        if (BIO_write(SSL_get_rbio(m_ssl.get()), records.constData() + at, count) == count)
            decrypt(data);
        else
            fail("out of memory");
    }

    QByteArray answer;
    takeOutput(answer);
    m_provokedBytes += wasOpen ? answer.size() : 0;
    if (m_provokedBytes > mostProvokedBytes)
        fail("too many handshake messages");
    else if (!answer.isEmpty())
        m_socket->write(answer);
    return data;
}

void TlsSession::decrypt(QByteArray &data)
{
    // SSL_get_error() takes any error that the thread has left for this connection's.
    ERR_clear_error();
    std::array<char, recordBytes> buffer;
    int count = 0;
    while ((count = SSL_read(m_ssl.get(), buffer.data(), int(buffer.size()))) > 0)
        data.append(buffer.data(), count);
    const int error = SSL_get_error(m_ssl.get(), count);
    if (error == SSL_ERROR_ZERO_RETURN)
        m_stage = Stage::Ended;
    else if (error != SSL_ERROR_WANT_READ)
        fail(lastReason());
    else if (SSL_is_init_finished(m_ssl.get()) == 1)
        m_stage = Stage::Open;
}

void TlsSession::write(const QByteArray &data)
{
    ERR_clear_error();
    QByteArray records;
    records.reserve(data.size() + (data.size() / recordBytes + 1) * recordOverheadBytes);
    for (qsizetype at = 0; at < data.size() && m_fault == nullptr; at += recordBytes) {
        const auto count = int(std::min(recordBytes, data.size() - at));
        if (SSL_write(m_ssl.get(), data.constData() + at, count) != count)
            fail(lastReason());
        takeOutput(records);
    }
    m_socket->write(records);
}

void TlsSession::sayGoodbye()
{
    if (m_fault != nullptr || SSL_is_init_finished(m_ssl.get()) != 1
        || (SSL_get_shutdown(m_ssl.get()) & SSL_SENT_SHUTDOWN) != 0)
        return;
    SSL_shutdown(m_ssl.get());
    QByteArray alert;
    takeOutput(alert);
    m_socket->write(alert);
}

void TlsSession::takeOutput(QByteArray &records)
{
    BIO *output = SSL_get_wbio(m_ssl.get());
    char *bytes = nullptr;
    if (const long count = BIO_get_mem_data(output, &bytes); count > 0) {
        const qsizetype before = records.size();
        records.resize(before + count);
        BIO_read(output, records.data() + before, int(count));
    }
}

void TlsSession::fail(const char *reason)
{
    m_stage = Stage::Ended;
    m_fault = reason;
    ERR_clear_error();
}

} // namespace laneway
