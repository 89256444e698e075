#include "api/input.h"
#include "api/ops/opsinput.h"
#include "model/jsonwriter.h"
#include "ops/demoswitch.h"
#include "ops/ops.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> setDemo(const Call &call)
{
    static const ParameterList members{
        {.name = "on", .type = Parameter::Type::Flag, .isRequired = true}};
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    const Result<std::string> checked = readMembers(body->root(), members);
    if (!checked)
        co_return checked.error();

    const DemoSwitch &demo = call.ops.service<DemoSwitch>();
    if (!demo.isOffered()) {
        co_return Error{Error::Kind::Forbidden,
                        "This broker does not offer the demo. Start it with --demo",
                        R"({"code":"demo_unavailable"})"};
    }
    // The members as checked, where a flag is always a JSON boolean.
    const Result<JsonDocument> request = JsonDocument::parse(*checked);
    demo.setRunning(request->root()["on"].toBool() == true);
    JsonWriter json;
    co_return Reply::json(json.beginObject().field("demo", demo.state()).endObject().take());
}

} // namespace

void addDemoRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/ops/demo", Access::Admin, setDemo});
}

} // namespace laneway
