#include "client/endpoint.h"

#include "model/text.h"

#include <QUrl>

namespace laneway {

Result<Endpoint> Endpoint::parse(std::string_view url, std::string_view token)
{
    if (url.find('@') != std::string_view::npos)
        return Error::invalid("the server's address cannot hold a user or password; use a token");

    const QUrl parsed(QString::fromUtf8(url.data(), qsizetype(url.size())), QUrl::StrictMode);
    const bool usesTls = parsed.scheme() == u"https";
    if (!parsed.isValid() || (!usesTls && parsed.scheme() != u"http") || parsed.host().isEmpty()
        || parsed.port() == 0 || parsed.hasQuery() || parsed.hasFragment()) {
        return Error::invalid("the server's address must look like http[s]://host[:port][/prefix], "
                              "not \""
                              + clipped(url, 200) + '"');
    }

    token = trimmed(token);
    if (hasControlCharacter(token))
        return Error::invalid("the token holds a line break or another control character");

    std::string prefix = parsed.path(QUrl::FullyEncoded).toStdString();
    while (prefix.ends_with('/'))
        prefix.pop_back();

    return Endpoint{.usesTls = usesTls,
                    .host = parsed.host().toStdString(),
                    .port = std::uint16_t(parsed.port(usesTls ? 443 : 80)),
                    .authority = parsed.authority(QUrl::FullyEncoded).toStdString(),
                    .pathPrefix = std::move(prefix),
                    .token = std::string(token)};
}

std::string Endpoint::url() const
{
    return (usesTls ? "https://" : "http://") + authority + pathPrefix;
}

} // namespace laneway
