#include "support/json.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace laneway::test {

Json::Json(const std::vector<Json> &elements)
{
    QJsonArray values;
    for (const Json &element : elements)
        values.append(element.m_value);
    m_value = values;
}

Json Json::wrap(const QJsonValue &value)
{
    Json json;
    json.m_value = value;
    return json;
}

// QJsonDocument holds only arrays and objects, so parse() and dump() go through an array of one.
Json Json::parse(const QByteArray &text)
{
    const QJsonArray values = QJsonDocument::fromJson('[' + text + ']').array();
    return values.size() == 1 ? wrap(values.first()) : Json();
}

QByteArray Json::dump() const
{
    if (isMissing())
        return "(missing)";
    QJsonArray values;
    values.append(m_value);
    return QJsonDocument(values).toJson(QJsonDocument::Compact).mid(1).chopped(1);
}

Json Json::operator[](const QString &key) const
{
    return wrap(m_value[key]);
}

Json Json::operator[](int index) const
{
    return wrap(m_value[index]);
}

int Json::size() const
{
    if (isArray())
        return int(m_value.toArray().size());
    return isObject() ? int(m_value.toObject().size()) : -1;
}

std::vector<Json> Json::elements() const
{
    std::vector<Json> all;
    const QJsonArray values = m_value.toArray();
    for (const QJsonValue value : values)
        all.push_back(wrap(value));
    return all;
}

QStringList Json::keys() const
{
    return m_value.toObject().keys();
}

QString Json::each(const QString &key) const
{
    if (!isArray())
        return "not an array: " + QString::fromUtf8(dump());
    QStringList words;
    for (const Json &element : elements()) {
        const Json member = element[key];
        words << (member.isString() ? member.text() : QString::fromUtf8(member.dump()));
    }
    return words.join(' ');
}

Json Json::find(const QString &key, const Json &value) const
{
    for (const Json &element : elements()) {
        if (element[key] == value)
            return element;
    }
    return {};
}

Json Json::with(const QString &key, const Json &value) const
{
    QJsonObject members = m_value.toObject();
    members.insert(key, value.m_value);
    return wrap(members);
}

QString Json::mismatch(const Json &pattern) const
{
    const QString found = mismatchAt("$", pattern);
    return found.isEmpty() ? found : found + " in " + QString::fromUtf8(dump().left(1500));
}

QString Json::mismatchAt(const QString &path, const Json &pattern) const
{
    QString found;
    if (isObject() && pattern.isObject()) {
        for (const QString &key : pattern.keys()) {
            if (found.isEmpty())
                found = (*this)[key].mismatchAt(path + '.' + key, pattern[key]);
        }
    } else if (isArray() && pattern.isArray() && size() == pattern.size()) {
        for (int i = 0; i < size() && found.isEmpty(); ++i)
            found = (*this)[i].mismatchAt(path + '[' + QString::number(i) + ']', pattern[i]);
    } else if (*this != pattern) {
        found = path + " is " + QString::fromUtf8(dump().left(300)) + ", expected "
                + QString::fromUtf8(pattern.dump().left(300));
    }
    return found;
}

Json object(std::initializer_list<std::pair<QString, Json>> members)
{
    QJsonObject values;
    for (const auto &[key, value] : members)
        values.insert(key, value.m_value);
    return Json::wrap(values);
}

Json array(std::initializer_list<Json> elements)
{
    return std::vector<Json>(elements);
}

char *toString(const Json &json)
{
    return qstrdup(json.dump().constData());
}

} // namespace laneway::test
