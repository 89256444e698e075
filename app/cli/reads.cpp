#include "cli/reads.h"

namespace laneway::cli {

Run showing(const std::string &path, const View &view)
{
    return [=](Invocation &call) {
        const Document reply = call.cell().get(call.path(path), call.fields());
        call.output().show(reply, view);
        const auto shown = std::int64_t(reply.at(view.rows)->size());
        if (!view.rows.empty() && reply["total"].integer() > shown) {
            call.note("This is " + std::to_string(shown) + " of " + reply["total"].text()
                      + "; see --limit and --offset.");
        }
        return ExitCode::Success;
    };
}

Run listing(const std::string &path, const std::string &columns)
{
    return [=](Invocation &call) {
        std::vector<std::string> items;
        const bool isComplete =
            call.cell().forEach(path, call.fields(), call.integer("limit"),
                                [&](const Document &item) { items.push_back(item.json()); });
        Fields reply;
        reply.setJson("items", jsonArray(items)).setJson("complete", isComplete ? "true" : "false");
        call.output().show(reply.document(), {"items", columns});
        if (!isComplete)
            call.note("There may be more; --limit 0 shows all.");
        return ExitCode::Success;
    };
}

Option inPath(Option option)
{
    option.field.clear();
    return option;
}

} // namespace laneway::cli
