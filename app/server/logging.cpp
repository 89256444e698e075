#include "server/logging.h"

#include "model/jsonwriter.h"

#include <QDateTime>
#include <QLoggingCategory>

#include <array>
#include <cstdio>
#include <map>

namespace laneway {
namespace {

constexpr std::array qtLevels{"debug", "info", "warning", "critical"};

const char *levelName(QtMsgType type)
{
    switch (type) {
    case QtDebugMsg:
        return "debug";
    case QtInfoMsg:
        return "info";
    case QtWarningMsg:
        return "warn";
    default:
        return "error";
    }
}

void writeMessage(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    std::fprintf(stderr, "%s\n", qUtf8Printable(logLine(type, context.category, message)));
}

void writeJson(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    JsonWriter json;
    json.beginObject()
        .field("time", QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString())
        .field("level", levelName(type))
        .field("category", context.category ? context.category : "default")
        .field("message", message.toStdString());
    std::fprintf(stderr, "%s\n", json.endObject().take().c_str());
}

} // namespace

QString logLine(QtMsgType type, const char *category, const QString &message)
{
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs)
           + QString::asprintf(" %-5s %s: ", levelName(type), category ? category : "default")
           + message;
}

Result<std::string> logRulesFor(const std::string &levels)
{
    const std::map<QString, std::size_t> firstShown{{"trace", 0}, {"debug", 0},   {"info", 1},
                                                    {"warn", 2},  {"warning", 2}, {"error", 3},
                                                    {"off", 4}};

    // Later rules win, and a category's own level must win wherever it stands in the list.
    std::string general;
    std::string particular;
    for (const QString &item : QString::fromStdString(levels).toLower().split(',')) {
        const QString category =
            item.first(std::max<qsizetype>(item.lastIndexOf('='), 0)).trimmed();
        const auto level = firstShown.find(item.section('=', -1).trimmed());
        if (level == firstShown.end() || category.contains('='))
            return Error::invalid(
                "debug, info, warn, error or off, or a list like info,http=debug");
        const std::string prefix =
            "laneway." + (category.isEmpty() ? "*" : category.toStdString()) + '.';
        for (std::size_t i = 0; i < qtLevels.size(); ++i) {
            (category.isEmpty() ? general : particular) +=
                prefix + qtLevels[i] + (i >= level->second ? "=true\n" : "=false\n");
        }
    }
    return general + particular;
}

void startLogging(const std::string &rules, bool isJson)
{
    QLoggingCategory::setFilterRules(QString::fromStdString(rules));
    qInstallMessageHandler(isJson ? writeJson : writeMessage);
}

} // namespace laneway
