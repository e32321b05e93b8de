package githubsim

import (
	"net/http"
	"strings"
)

var accountRoutes = []route{
	{http.MethodGet, "~", "", getRepository},
	{http.MethodGet, "~/collaborators/*/permission", "", getPermission},
	{http.MethodGet, "~/actions/secrets", "", func(c *call) any { return listSecrets(c, c.w.settings.Secrets) }},
	{http.MethodGet, "~/actions/organization-secrets", "", func(c *call) any { return listSecrets(c, nil) }},
	{http.MethodGet, "/user", "", getUser},
	{http.MethodGet, "/users/*", "", func(c *call) any { return userJSON(c.params[0]) }},
	{http.MethodGet, "/orgs/" + Owner + "/teams/*/members", "members:read", listMembers},
	{http.MethodGet, "/rate_limit", "", getRateLimit},
}

func getRepository(c *call) any {
	fields := c.w.repositoryJSON(Owner)
	if !isApp(c.login) && c.login != "" {
		fields["permissions"] = object{"admin": c.w.role(c.login) == "admin", "push": c.w.isWriter(c.login), "pull": true}
	}
	return fields
}

func getPermission(c *call) any {
	login := c.params[0]
	if login == Ghost {
		return refuse(http.StatusNotFound, "%s is not a user", login)
	}
	return object{"permission": c.w.permission(login), "role_name": c.w.role(login), "user": userJSON(login)}
}

// listSecrets takes a user with write access.
func listSecrets(c *call, names []string) any {
	if !c.w.isWriter(c.login) {
		return refuse(http.StatusForbidden, "You must have repository read permissions or have the repository secrets fine-grained permission.")
	}
	return paged(c, "secrets", names, func(name string) object { return object{"name": name} })
}

func getUser(c *call) any {
	switch {
	case c.login == "":
		return refuse(http.StatusUnauthorized, "Requires authentication")
	case isApp(c.login):
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return userJSON(c.login)
}

func listMembers(c *call) any {
	members, ok := c.w.teams[strings.ToLower(c.params[0])]
	if !ok {
		return errNotFound
	}
	return paged(c, "", members, userJSON)
}

func getRateLimit(c *call) any {
	resources := object{}
	for _, name := range []string{"core", "graphql"} {
		b, limit := c.w.budget(c.login, name), c.w.settings.RateLimit
		resources[name] = object{"limit": limit, "used": b.used, "remaining": max(0, limit-b.used), "reset": b.reset.Unix()}
	}
	return object{"resources": resources, "rate": resources["core"]}
}
