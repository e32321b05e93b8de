package githubsim

import (
	"net/http"
	"strings"
)

var accountRoutes = []route{
	{http.MethodGet, "~", "", func(c *call) any { return c.w.repositoryJSON(Owner) }},
	{http.MethodGet, "~/collaborators/*/permission", "", getPermission},
	{http.MethodGet, "~/actions/secrets", "", func(c *call) any { return listSecrets(c, c.w.settings.Secrets) }},
	{http.MethodGet, "~/actions/organization-secrets", "", func(c *call) any { return listSecrets(c, nil) }},
	{http.MethodGet, "/orgs/" + Owner + "/teams/*/members", "members:read", listMembers},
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

func listMembers(c *call) any {
	members, ok := c.w.teams[strings.ToLower(c.params[0])]
	if !ok {
		return errNotFound
	}
	return paged(c, "", members, userJSON)
}
