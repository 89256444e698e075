#include "model/json.h"
#include "model/limits.h"
#include "support/testmain.h"
#include "unit/jsongrammar.h"
#include "unit/table.h"

#include <array>

using namespace laneway;
using namespace laneway::test;
using namespace std::string_literals;

namespace {

/// The error, or nothing if the text is accepted.
QByteArray faultOf(std::string_view text)
{
    // With no terminator after the copy, a sanitizer sees any read past its end.
    const std::vector<char> exact(text.begin(), text.end());
    const Result<JsonDocument> document = JsonDocument::parse({exact.data(), exact.size()});
    return document ? QByteArray() : bytes(document.error().message);
}

std::string asPayload(const std::string &json)
{
    return "{\"payload\":" + json + "}";
}

std::string nested(int depth)
{
    return std::string(depth, '[') + std::string(depth, ']');
}

std::string randomJson(Dice &dice, int depth)
{
    constexpr std::array scalars{"true", "false", "null",  "0",      "-0",
                                 "12",   "-1.50", "1e400", "2.5E-3", "7e+1"};
    constexpr std::array pieces{"a",
                                "eight by",
                                " ",
                                "\\n",
                                "\\\"",
                                "\\\\",
                                "\\u00e9",
                                "\\ud83d",
                                "é",
                                "€",
                                "😀",
                                "\xED\x9F\xBF",
                                "\xF4\x8F\xBF\xBF"};
    constexpr std::array names{"\"a\":", "\"payload\" : ", "\"data\":", "\"\\u0062\":", "\"\":"};
    constexpr std::array spaces{"", "", "", " ", "\r\n\t"};

    const std::size_t kind = dice.below(depth == 0 ? 2 : 4);
    if (kind == 0)
        return dice.pick(scalars);
    std::string inside;
    for (std::size_t left = dice.below(5); left > 0; --left) {
        if (kind == 1) {
            inside += dice.pick(pieces);
            continue;
        }
        inside += dice.pick(spaces);
        inside += kind == 3 ? dice.pick(names) : "";
        inside += randomJson(dice, depth - 1);
        inside += dice.pick(spaces);
        inside += left > 1 ? "," : "";
    }
    return "\"[{"[kind - 1] + inside + "\"]}"[kind - 1];
}

void mutate(Dice &dice, std::string &text)
{
    constexpr std::string_view telling = "{}[]:,\"\\/u0123-+.eE \t\n\f\x1F\x7F\x80\xBF\xC0\xED\xF4";
    const std::size_t at = dice.below(text.size() + 1);
    const std::size_t removed = dice.oneIn(10) ? text.size() : dice.below(2);
    const std::size_t added = dice.below(2);
    text.replace(at, removed, added, dice.oneIn(4) ? char(dice.bits()) : dice.pick(telling));
}

} // namespace

class JsonScannerTest : public QObject
{
    Q_OBJECT

private slots:
    void acceptsAndKeepsBytes_data()
    {
        table({
            {"a bare scalar", "null"},
            {"empty containers", "[[],{},[ ],{ }]"},
            {"inner spacing and member order", "{ \"b\" :\t1,\r\n\"a\": 2 }"},
            {"a repeated name", "{\"a\":1,\"a\":2}"},
            {"trailing zeros", "1.10"},
            {"negative zero", "-0"},
            {"an integer past 64 bits", "123456789012345678901234567890"},
            {"a number past a double", "[1e400,-1E+400,1e-400]"},
            {"ten thousand digits", std::string(10000, '9')},
            {"every escape", "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u00E9\""},
            {"an escaped NUL", "\"\\u0000\""},
            {"lone surrogate escapes", "[\"\\ud83d\",\"\\ude00\"]"},
            {"DEL and the highest code point", "\"\x7F\xF4\x8F\xBF\xBF\""},
        });
    }

    void acceptsAndKeepsBytes()
    {
        const std::string json = rowInput();
        QVERIFY(isJsonText(json));
        QCOMPARE(faultOf(json), "");
        QCOMPARE(bytes(JsonDocument::parse(json)->root().raw()), bytes(json));
        const std::string body = asPayload(" " + json + "\n");
        QCOMPARE(faultOf(body), "");
        QCOMPARE(bytes(JsonDocument::parse(body)->root()["payload"].raw()), bytes(json));
    }

    void refuses_data()
    {
        const std::string badText = "invalid UTF-8";
        table({
            {"nothing", "", "expected a value"},
            {"a cut word", "tru", "expected a value"},
            {"a capital", "True", "expected a value"},
            {"NaN", "NaN", "expected a value"},
            {"a plus sign", "+1", "expected a value"},
            {"a leading zero", "[01]", "expected ',' or ']'"},
            {"a bare minus", "-", "expected a digit"},
            {"no digit before the point", ".5", "expected a value"},
            {"no digit after the point", "1.", "expected a digit"},
            {"an empty exponent", "1e+", "expected a digit"},
            {"two exponent signs", "1e+-1", "expected a digit"},
            {"a doubled comma", "[1,,2]", "expected a value"},
            {"a trailing comma in an array", "[1,]", "expected a value"},
            {"a trailing comma in an object", "{\"a\":1,}", "expected a member name"},
            {"a bare name", "{a:1}", "expected a member name"},
            {"no colon", "{\"a\" 1}", "expected ':'"},
            {"the wrong bracket", "{\"a\":1]", "expected ',' or '}'"},
            {"a comment", "/**/1", "expected a value"},
            {"a form feed as space", "\f1", "expected a value"},
            {"an open string", "\"abc", "expected a closing quote"},
            {"a raw NUL", "\"a\0b\""s, "control character"},
            {"a raw line break", "\"a\nb\"", "control character"},
            {"an unknown escape", "\"\\x41\"", "expected a valid escape"},
            {"a short unicode escape", "\"\\u12\"", "expected four hex digits"},
            {"a signed unicode escape", "\"\\u-123\"", "expected four hex digits"},
            {"Latin-1", "\"caf\xE9\"", badText},
            {"an overlong form", "\"\xC0\xAF\"", badText},
            {"an encoded surrogate", "\"\xED\xA0\x80\"", badText},
            {"a code point past U+10FFFF", "\"\xF4\x90\x80\x80\"", badText},
            {"bad bytes in a name", "{\"\x80\":1}", badText},
        });
    }

    void refuses()
    {
        QFETCH(QByteArray, expected);
        QVERIFY(!isJsonText(rowInput()));
        for (const std::string &text : {rowInput(), asPayload(rowInput())})
            QVERIFY2(faultOf(text).contains(expected), faultOf(text).constData());
        QCOMPARE(JsonDocument::parse(rowInput()).error().kind, Error::Kind::Invalid);
    }

    void namesTheFieldAndByte_data()
    {
        table({
            {"text after the value", "{} x", "unexpected text after the JSON value at byte 3"},
            {"a NUL after the value", "1\0"s, "unexpected text after the JSON value at byte 1"},
            {"the end of the text", "[1",
             "invalid JSON, expected ',' or ']' but the text ends at byte 2"},
            {"a nested field", "{\"items\":[{},{\"queue\":x}]}",
             "items[1].queue: invalid JSON, expected a value at byte 22"},
            {"the path stops at a payload", "{\"payload\":{\"a\":[x]}}",
             "payload: invalid JSON, expected a value at byte 17"},
            {"bad text is placed at its quote", "[0,\"ab\xFF\"]",
             "[1]: invalid UTF-8 in the string at byte 3"},
            {"a byte order mark is counted", "\xEF\xBB\xBFx",
             "invalid JSON, expected a value at byte 3"},
        });
    }

    void namesTheFieldAndByte() { QTEST(faultOf(rowInput()), "expected"); }

    void clipsALongPath()
    {
        const QByteArray fault = faultOf("{\"" + std::string(5000, 'k') + "\":x}");
        QVERIFY(fault.contains("kkk...: invalid JSON"));
        QVERIFY(fault.size() < 300);
    }

    void skipsOneByteOrderMarkAtTheStartOnly()
    {
        const std::string mark = "\xEF\xBB\xBF";
        QCOMPARE(bytes(JsonDocument::parse(mark + " [1]")->root().raw()), "[1]");
        for (const std::string &text :
             {mark, mark + mark + "1", " " + mark + "1", asPayload(mark + "1")})
            QVERIFY(faultOf(text).contains("expected a value"));
    }

    void limitsNestingAndGivesAPayloadAllOfIt()
    {
        QCOMPARE(faultOf(nested(limits::jsonNesting)), "");
        QCOMPARE(faultOf("[" + asPayload(nested(limits::jsonNesting)) + "]"), "");

        std::string payloadsInPayloads;
        for (int level = 0; level < 100000; ++level)
            payloadsInPayloads += "{\"payload\":";
        const std::string tooDeep = nested(limits::jsonNesting + 1);
        for (const std::string &text :
             {tooDeep, asPayload(tooDeep), nested(1000000), payloadsInPayloads})
            QVERIFY(faultOf(text).contains("nesting exceeds the 512-level limit"));
    }

    void limitsValuesOutsidePayloads()
    {
        std::string array = "[0";
        for (std::size_t values = 2; values < limits::jsonValues; ++values)
            array += ",0";
        QCOMPARE(faultOf(array + "]"), "");
        QVERIFY(faultOf(array + ",0]").contains("exceeds the limit of 4000000 JSON values"));
        QCOMPARE(faultOf(asPayload(array + ",0]")), "");
    }

    // Strings are scanned a word at a time, so a byte's place in the word matters.
    void judgesEveryByteAtEveryPlaceInAString()
    {
        for (std::size_t place = 1; place <= 20; ++place) {
            for (int byte = 0; byte < 256; ++byte) {
                std::string text = "\"" + std::string(20, 'n') + "\"";
                text[place] = char(byte);
                QVERIFY2(faultOf(text).isEmpty() == isJsonText(text),
                         bytes(text).toHex().constData());
            }
        }
    }

    void agreesWithTheGrammarOnMutatedDocuments()
    {
        constexpr int documents = 40000;
        Dice dice(1);
        int accepted = 0;
        for (int round = 0; round < documents; ++round) {
            std::string text = randomJson(dice, 3);
            QVERIFY2(faultOf(text).isEmpty(), text.c_str());
            for (std::size_t left = 1 + dice.below(3); left > 0; --left)
                mutate(dice, text);
            const bool isValid = isJsonText(text);
            QVERIFY2(faultOf(text).isEmpty() == isValid,
                     bytes(text).toPercentEncoding().constData());
            accepted += isValid ? 1 : 0;
        }
        QVERIFY(accepted > documents / 10 && accepted < documents * 9 / 10);
    }
};

LANEWAY_SUITE(JsonScannerTest)
#include "tst_jsonscanner.moc"
