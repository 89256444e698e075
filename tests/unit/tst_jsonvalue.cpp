#include "model/json.h"
#include "support/testmain.h"
#include "unit/table.h"

using namespace laneway;
using namespace laneway::test;

class JsonValueTest : public QObject
{
    Q_OBJECT

private slots:
    void tellsTypesApart()
    {
        using enum JsonValue::Type;
        const auto document =
            JsonDocument::parse("[null,true,false,-1,\"s\",[[1],2],{\"a\":{}},0]");
        std::vector<JsonValue::Type> types;
        for (const JsonValue value : document->root())
            types.push_back(value.type());
        QCOMPARE(types, (std::vector{Null, Bool, Bool, Number, String, Array, Object, Number}));
    }

    void findsMembers()
    {
        const auto document = JsonDocument::parse(
            "{\"a\":1,\"in\":{\"b\":true},\"\\u0063\":false,\"a\":2.5,\"n\":null}");
        const JsonValue root = document->root();
        QCOMPARE(root["a"].toDouble(), 2.5);
        QCOMPARE(root["in"]["b"].toBool(), true);
        QCOMPARE(root["c"].toBool(), false);
        QVERIFY(root["b"].isMissing());
        QVERIFY(root["n"].isAbsent() && !root["n"].isMissing());

        QByteArrayList names;
        for (const JsonValue value : root)
            names << bytes(value.name());
        QCOMPARE(names.join(' '), "a in c a n");
    }

    void answersEmptilyForTheWrongType()
    {
        const auto document = JsonDocument::parse("{\"number\":1,\"text\":\"1\"}");
        const JsonValue root = document->root();
        for (const JsonValue value : {root["number"], root["missing"]}) {
            QVERIFY(value["x"].isMissing() && value.text().empty() && !value.toBool());
            QCOMPARE(value.size(), 0U);
        }
        QVERIFY(!root["text"].toInteger() && !root["text"].toDouble());
    }

    void leavesUsersValuesUnindexed()
    {
        const auto document =
            JsonDocument::parse("{\"payload\":{\"a\":1},\"data\":[1],\"value\":[2],\"other\":[3]}");
        const JsonValue root = document->root();
        QCOMPARE(root.size(), 4U);
        QCOMPARE(root["payload"].size() + root["data"].size() + root["value"].size(), 0U);
        QVERIFY(root["payload"]["a"].isMissing());
        QCOMPARE(root["other"].size(), 1U);
    }

    void decodesText_data()
    {
        table({
            {"plain text", "é 😀", "é 😀"},
            {"short escapes", "a\\\"\\\\\\/\\b\\f\\n\\r\\tz", "a\"\\/\b\f\n\r\tz"},
            {"an escaped backslash before u", "\\\\u0041", "\\u0041"},
            {"each length of UTF-8", "\\u007f\\u0080\\u07FF\\u0800",
             "\x7F\xC2\x80\xDF\xBF\xE0\xA0\x80"},
            {"NUL", "\\u0000", std::string(1, '\0')},
            {"a surrogate pair", "\\ud83d\\ude00", "😀"},
            {"the highest pair", "\\udbff\\udfff", "\xF4\x8F\xBF\xBF"},
            {"a lone high surrogate", "\\ud83d", "\uFFFD"},
            {"a pair in the wrong order", "\\ude00\\ud83d", "\uFFFD\uFFFD"},
            {"a high surrogate before another escape", "\\ud83d\\u0078", "\uFFFDx"},
            {"a high surrogate before a pair", "\\ud83d\\ud83d\\ude00", "\uFFFD😀"},
        });
    }

    void decodesText()
    {
        const std::string json = "\"" + rowInput() + "\"";
        const auto document = JsonDocument::parse(json);
        const QByteArray text = bytes(document->root().text());
        QTEST(text, "expected");
        QCOMPARE(document->root().hasUnpairedSurrogate(), text.contains("\uFFFD"));
    }

    void readsIntegers_data()
    {
        table({
            {"the highest", "9223372036854775807", "9223372036854775807"},
            {"the lowest", "-9223372036854775808", "-9223372036854775808"},
            {"a zero fraction", "3.0", "3"},
            {"an exponent", "-3e2", "-300"},
            {"not a fraction", "3.5"},
            {"not one too high", "9223372036854775808"},
            {"not one too low", "-9223372036854775809"},
            {"not one past a double", "1e400"},
            {"not one that a double would round", "9007199254740993.0"},
        });
    }

    void readsIntegers()
    {
        const auto integer = JsonDocument::parse(rowInput())->root().toInteger();
        QTEST(bytes(integer ? std::to_string(*integer) : ""), "expected");
    }
};

LANEWAY_SUITE(JsonValueTest)
#include "tst_jsonvalue.moc"
