#include "api/routes.h"

#include <QResource>

namespace laneway {
namespace {

Reply described(const char *resource, const char *contentType)
{
    return {.body = QResource(resource).uncompressedData().toStdString(),
            .contentType = contentType};
}

QCoro::Task<Result<Reply>> getYaml(const Call & /*call*/)
{
    co_return described(":/api/openapi.yaml", "application/yaml");
}

QCoro::Task<Result<Reply>> getJson(const Call & /*call*/)
{
    co_return described(":/api/openapi.json", "application/json");
}

} // namespace

void addOpenApiRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/openapi.yaml", Access::Public, getYaml});
    routes.push_back({"GET", "/api/v1/openapi.json", Access::Public, getJson});
}

} // namespace laneway
