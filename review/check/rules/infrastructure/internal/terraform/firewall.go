package terraform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/exposure"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// checkFirewall finds firewall rules that open a private port to the internet. It skips AWS's network ACLs, which are
// open by default and rely on the security groups behind them.
func checkFirewall(faults *format.Faults, r resource) {
	servesSSH := format.HasWord(r.names, "bastion", "jump", "jumpbox", "jumphost", "sftp", "git", "gitlab", "gitea")
	report := func(open func(rule value, isPrivate portTest) value, rule value) {
		if source := open(rule, isPrivateRange); source.exists() {
			opensOnlySSH := !open(rule, isPrivateBesidesSSH).exists()
			faults.AddMeant(openToWorld, source.line(), r.subject, servesSSH && opensOnlySSH)
		}
	}
	switch r.kind {
	case "aws_security_group", "aws_default_security_group":
		for _, rule := range r.all("ingress") {
			report(openOnAWS, rule)
		}
	case "aws_security_group_rule":
		if r.get("type").text() == "ingress" {
			report(openOnAWS, r.value)
		}
	case "aws_vpc_security_group_ingress_rule":
		report(openOnAWS, r.value)
	case "google_compute_firewall":
		report(openOnGoogle, r.value)
	case "azurerm_network_security_group":
		for _, rule := range r.all("security_rule") {
			report(openOnAzure, rule)
		}
	case "azurerm_network_security_rule":
		report(openOnAzure, r.value)
	case "azurerm_mssql_firewall_rule", "azurerm_sql_firewall_rule", "azurerm_postgresql_firewall_rule",
		"azurerm_postgresql_flexible_server_firewall_rule", "azurerm_mysql_flexible_server_firewall_rule":
		// From 0.0.0.0 to 0.0.0.0 means Azure's own services.
		if last := r.get("end_ip_address"); r.get("start_ip_address").has("0.0.0.0") && last.has("255.255.255.255") {
			faults.Add(publicDatabase, last.line(), r.subject)
		}
	}
}

// openOnAWS returns the source address with which a rule opens a private port to everyone, or the zero value if the
// rule does not. openOnGoogle and openOnAzure do the same for their clouds.
func openOnAWS(rule value, isPrivate portTest) value {
	protocol := strings.ToLower(cmp.Or(rule.get("protocol"), rule.get("ip_protocol")).text())
	ports := rule.get("from_port").text() + "-" + rule.get("to_port").text()
	isEverything := protocol == "-1" || protocol == "all"
	opensPrivatePort := (protocol == "tcp" || protocol == "6") && isPrivate(ports)
	if !isEverything && !opensPrivatePort {
		return value{}
	}
	return firstOf(rule, exposure.IsEveryAddress, "cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6")
}

func openOnGoogle(rule value, isPrivate portTest) value {
	opensPrivatePort := func(allow value) bool {
		ports := allow.get("ports")
		return allow.get("protocol").has("tcp", "all") && (!ports.exists() || ports.first(isPrivate).exists())
	}
	if rule.get("direction").has("EGRESS") || rule.get("disabled").has("true") ||
		!slices.ContainsFunc(rule.all("allow"), opensPrivatePort) {
		return value{}
	}
	return firstOf(rule, exposure.IsEveryAddress, "source_ranges")
}

func openOnAzure(rule value, isPrivate portTest) value {
	is := func(name, text string) bool { return strings.EqualFold(rule.get(name).text(), text) }
	admitsTCP := is("direction", "inbound") && is("access", "allow") && (is("protocol", "tcp") || is("protocol", "*"))
	if !admitsTCP || !firstOf(rule, isPrivate, "destination_port_range", "destination_port_ranges").exists() {
		return value{}
	}
	isEveryone := func(source string) bool {
		return source == "*" || strings.EqualFold(source, "internet") || exposure.IsEveryAddress(source)
	}
	return firstOf(rule, isEveryone, "source_address_prefix", "source_address_prefixes")
}

// firstOf returns the first item that passes the test, in any of the attributes.
func firstOf(rule value, test func(text string) bool, names ...string) value {
	for _, name := range names {
		if found := rule.get(name).first(test); found.exists() {
			return found
		}
	}
	return value{}
}

// portTest is a predicate on a port or a range, written as "22", "20-25" or "*".
type portTest func(ports string) bool

func isPrivateBesidesSSH(ports string) bool {
	return ports != "22" && ports != "22-22" && isPrivateRange(ports)
}

func isPrivateRange(ports string) bool {
	from, to, isRange := strings.Cut(ports, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	return ports == "*" || firstErr == nil && lastErr == nil && exposure.HasPrivatePort(first, last)
}
