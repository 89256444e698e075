// Serves the web console's files, which the build embeds under :/console.

#include "api/consolefiles.h"
#include "api/routes.h"
#include "http/syntax.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFile>

#include <map>

namespace laneway {
namespace {

/// The page may load and call only its own origin, run no inline code, and be framed by nobody.
constexpr const char *securityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

struct Asset {
    std::string type;
    std::string plain;
    /// Empty for a format that is compressed already.
    std::string gzipped;
    /// The start of the SHA-256 of `plain`, which the page puts in the file's URL as `v`.
    std::string version;
};

using Assets = std::map<std::string, Asset, std::less<>>;

std::string contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

Assets loadAssets()
{
    const std::map<std::string, std::string> types{{"html", "text/html; charset=utf-8"},
                                                   {"js", "text/javascript; charset=utf-8"},
                                                   {"css", "text/css; charset=utf-8"},
                                                   {"txt", "text/plain; charset=utf-8"},
                                                   {"svg", "image/svg+xml"},
                                                   {"woff2", "font/woff2"}};
    Assets assets;
    for (const QFileInfo &file : QDir(QStringLiteral(":/console")).entryInfoList(QDir::Files)) {
        const auto type = types.find(file.suffix().toStdString());
        if (type == types.end())
            continue;
        Asset &asset = assets[file.fileName().toStdString()];
        asset.type = type->second;
        asset.plain = contentsOf(file.filePath());
        asset.gzipped = contentsOf(file.filePath() + QStringLiteral(".gz"));
        const QByteArray hash = QCryptographicHash::hash(QByteArray::fromStdString(asset.plain),
                                                         QCryptographicHash::Sha256);
        asset.version = hash.left(8).toHex().toStdString();
    }
    return assets;
}

bool acceptsGzip(const Request &request)
{
    std::string codings(request.header("accept-encoding").value_or(""));
    std::erase(codings, ' ');
    std::ranges::transform(codings, codings.begin(), syntax::lowerCase);
    for (std::string_view rest = codings; !rest.empty();) {
        std::string_view weight = syntax::takeUntil(rest, ',');
        if (syntax::takeUntil(weight, ';') == "gzip")
            return weight.empty() || weight.find_first_of("123456789") != std::string_view::npos;
    }
    return false;
}

QCoro::Task<Result<Reply>> page(const Call &call)
{
    co_return serveConsoleFile(call.request, "index.html");
}

QCoro::Task<Result<Reply>> file(const Call &call)
{
    co_return serveConsoleFile(call.request, call.arguments.front());
}

} // namespace

Reply serveConsoleFile(const Request &request, std::string_view name)
{
    static const Assets assets = loadAssets();
    const auto found = assets.find(name);
    if (found == assets.end())
        return Reply::failure(404, "The console has no such file");
    const Asset &asset = found->second;

    // During an upgrade, a page from one broker can ask another for a version that it lacks.
    const bool isPinned = request.parameter("v") == asset.version;
    const std::string tag = '"' + asset.version + '"';
    Reply reply{.contentType = asset.type,
                .headers = {{"Cache-Control",
                             isPinned ? "public, max-age=31536000, immutable" : "no-cache"},
                            {"ETag", "W/" + tag},
                            {"Vary", "Accept-Encoding"},
                            {"Content-Security-Policy", securityPolicy},
                            {"X-Frame-Options", "DENY"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Referrer-Policy", "same-origin"}}};
    if (request.header("if-none-match").value_or("").find(tag) != std::string_view::npos) {
        reply.status = 304;
    } else if (!asset.gzipped.empty() && acceptsGzip(request)) {
        reply.body = asset.gzipped;
        reply.headers.emplace_back("Content-Encoding", "gzip");
    } else {
        reply.body = asset.plain;
    }
    return reply;
}

void addConsoleRoutes(Routes &routes)
{
    routes.push_back({"GET", "/", Access::Public, page});
    routes.push_back({"GET", "/assets/:name", Access::Public, file});
}

} // namespace laneway
