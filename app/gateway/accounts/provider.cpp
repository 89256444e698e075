#include "gateway/accounts/provider.h"

#include "gateway/accounts/browser.h"
#include "model/json.h"
#include "model/text.h"
#include "store/async.h"

#include <QMetaEnum>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QTimer>

namespace laneway::gateway {
namespace {

constexpr std::chrono::seconds patience{10};
constexpr qint64 mostBytes = 1 << 20;

/// A GET with the access token, or else a POST of the form. The text that it gives is valid JSON.
QCoro::Task<Result<std::string>> ask(QNetworkAccessManager &network, std::string url,
                                     std::string accessToken, std::string form)
{
    QNetworkRequest request(QUrl(QString::fromStdString(url)));
    request.setRawHeader("Accept", "application/json");
    request.setRawHeader("User-Agent", "Laneway");
    if (form.empty())
        request.setRawHeader("Authorization", QByteArray::fromStdString("Bearer " + accessToken));
    else
        request.setRawHeader("Content-Type", "application/x-www-form-urlencoded");
    QNetworkReply *reply = form.empty() ? network.get(request)
                                        : network.post(request, QByteArray::fromStdString(form));
    QObject::connect(reply, &QNetworkReply::readyRead, reply, [reply] {
        if (reply->bytesAvailable() > mostBytes)
            reply->abort();
    });
    QTimer::singleShot(patience, reply, &QNetworkReply::abort);
    Completion<Done> finished;
    QObject::connect(
        reply, &QNetworkReply::finished, reply, [&finished] { finished.finish({}); },
        Qt::SingleShotConnection);
    co_await finished.wait();
    // The caller may destroy `network`, which it must not do from within a reply's signal.
    co_await resumeOn(QAbstractEventDispatcher::instance());

    const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    const std::string body = reply->isOpen() ? reply->readAll().toStdString() : "";
    const Result<JsonDocument> json = JsonDocument::parse(body);
    // GitHub refuses a code with status 200.
    if (json && json->root()["error"].isString())
        co_return Error::unavailable(url + " says " + clipped(json->root()["error"].text(), 80));
    if (status != 0 && status != 200)
        co_return Error::unavailable(url + " answers with status " + std::to_string(status));
    if (reply->error() != QNetworkReply::NoError) {
        co_return Error::unavailable(
            url + " fails with "
            + QMetaEnum::fromType<QNetworkReply::NetworkError>().valueToKey(reply->error()));
    }
    if (!json)
        co_return Error::unavailable(url + " does not answer with JSON");
    co_return body;
}

ProviderAccount googleAccount(const std::string &userJson)
{
    const Result<JsonDocument> document = JsonDocument::parse(userJson);
    const JsonValue user = document->root();
    ProviderAccount account{std::string(user["sub"].text())};
    if (user["email_verified"].toBool().value_or(false))
        account.emails.emplace_back(user["email"].text());
    return account;
}

/// The address in a GitHub profile is whatever its owner typed, so only the list counts.
ProviderAccount gitHubAccount(const std::string &userJson, const std::string &emailsJson)
{
    const Result<JsonDocument> user = JsonDocument::parse(userJson);
    const Result<JsonDocument> emails = JsonDocument::parse(emailsJson);
    const std::optional<std::int64_t> id = user->root()["id"].toInteger();
    ProviderAccount account{id ? std::to_string(*id) : ""};
    for (const JsonValue entry : emails->root()) {
        const bool isMain = entry["primary"].toBool().value_or(false);
        if (entry["verified"].toBool().value_or(false)) {
            account.emails.emplace(isMain ? account.emails.begin() : account.emails.end(),
                                   entry["email"].text());
        }
    }
    return account;
}

} // namespace

QCoro::Task<Result<ProviderAccount>> fetchAccount(Provider provider, const ProviderOptions &options,
                                                  Authorization authorization)
{
    QNetworkAccessManager network;
    network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    const std::string form = formEncoded({{"grant_type", "authorization_code"},
                                          {"code", authorization.code},
                                          {"code_verifier", authorization.verifier},
                                          {"redirect_uri", authorization.redirectUri},
                                          {"client_id", options.clientId},
                                          {"client_secret", options.clientSecret}});
    const std::string none;
    const Result<std::string> granted = co_await ask(network, options.tokenUrl, none, form);
    if (!granted)
        co_return granted.error();
    const std::string token(JsonDocument::parse(*granted)->root()["access_token"].text());
    if (token.empty() || !isPrintableAscii(token))
        co_return Error::unavailable(options.tokenUrl + " gives no access token");

    const Result<std::string> user = co_await ask(network, options.userUrl, token, none);
    if (!user)
        co_return user.error();
    ProviderAccount account;
    if (provider == Provider::Google) {
        account = googleAccount(*user);
    } else {
        const std::string url = options.userUrl + "/emails";
        const Result<std::string> emails = co_await ask(network, url, token, none);
        if (!emails)
            co_return emails.error();
        account = gitHubAccount(*user, *emails);
    }
    if (account.subject.empty() || !isStorable(account.subject))
        co_return Error::unavailable(options.userUrl + " names no account");
    std::erase_if(account.emails,
                  [](const std::string &email) { return email.empty() || !isStorable(email); });
    co_return account;
}

} // namespace laneway::gateway
