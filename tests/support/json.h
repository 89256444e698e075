#pragma once

#include <QByteArray>
#include <QJsonValue>
#include <QString>
#include <QStringList>

#include <initializer_list>
#include <utility>
#include <vector>

namespace laneway::test {

/// A JSON value to build requests from and to assert on. Looking up what is not there gives a
/// missing value, which equals nothing that can be written in JSON.
///
/// Numbers are rounded and keys sorted, so check a payload's bytes on Response::body instead.
class Json
{
public:
    Json() : m_value(QJsonValue::Undefined) {}
    Json(std::nullptr_t) {}
    Json(bool flag) : m_value(flag) {}
    Json(int number) : m_value(number) {}
    Json(qint64 number) : m_value(number) {}
    Json(double number) : m_value(number) {}
    Json(const char *text) : m_value(QString::fromUtf8(text)) {}
    Json(const QString &text) : m_value(text) {}
    Json(const std::vector<Json> &elements);

    /// Missing if `text` is not JSON.
    static Json parse(const QByteArray &text);
    [[nodiscard]] QByteArray dump() const;

    [[nodiscard]] bool isMissing() const { return m_value.isUndefined(); }
    [[nodiscard]] bool isNull() const { return m_value.isNull(); }
    [[nodiscard]] bool isString() const { return m_value.isString(); }
    [[nodiscard]] bool isNumber() const { return m_value.isDouble(); }
    [[nodiscard]] bool isArray() const { return m_value.isArray(); }
    [[nodiscard]] bool isObject() const { return m_value.isObject(); }

    /// Empty for other types.
    [[nodiscard]] QString text() const { return m_value.toString(); }
    /// -1 for other types.
    [[nodiscard]] qint64 integer() const { return m_value.toInteger(-1); }
    [[nodiscard]] double number() const { return m_value.toDouble(-1); }

    Json operator[](const QString &key) const;
    Json operator[](int index) const;
    /// The number of elements or members; -1 for other types.
    [[nodiscard]] int size() const;
    [[nodiscard]] std::vector<Json> elements() const;
    [[nodiscard]] QStringList keys() const;

    /// One member of each element, joined by spaces: `results.each("status") == "queued queued"`.
    [[nodiscard]] QString each(const QString &key) const;
    /// The first element whose member `key` equals `value`.
    [[nodiscard]] Json find(const QString &key, const Json &value) const;
    /// A copy of this object with one member set, or removed if `value` is missing.
    [[nodiscard]] Json with(const QString &key, const Json &value) const;
    [[nodiscard]] Json without(const QString &key) const { return with(key, {}); }

    /// Says where this value departs from `pattern`; empty if nowhere. An object may have members
    /// that the pattern does not name.
    [[nodiscard]] QString mismatch(const Json &pattern) const;

    friend bool operator==(const Json &a, const Json &b) { return a.m_value == b.m_value; }

private:
    friend Json object(std::initializer_list<std::pair<QString, Json>> members);
    static Json wrap(const QJsonValue &value);
    [[nodiscard]] QString mismatchAt(const QString &path, const Json &pattern) const;

    QJsonValue m_value;
};

/// Members whose value is missing are left out.
Json object(std::initializer_list<std::pair<QString, Json>> members = {});
Json array(std::initializer_list<Json> elements = {});

/// For QCOMPARE.
char *toString(const Json &json);

} // namespace laneway::test

/// Verifies that a JSON object has these members, and perhaps others:
/// `VERIFY_FIELDS(result, {"success", true}, {"error", nullptr})`.
#define VERIFY_FIELDS(json, ...)                                                                   \
    do {                                                                                           \
        const QString mismatch_ = (json).mismatch(laneway::test::object({__VA_ARGS__}));           \
        QVERIFY2(mismatch_.isEmpty(), qUtf8Printable(mismatch_));                                  \
    } while (false)

/// Verifies that a JSON string contains `part`.
#define VERIFY_CONTAINS(json, part)                                                                \
    do {                                                                                           \
        const laneway::test::Json json_ = (json);                                                  \
        QVERIFY2(json_.text().contains(part), json_.dump().left(2000).constData());                \
    } while (false)
