package terraform

import (
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// setting describes an attribute value that breaks a rule. kinds and values are space-separated lists, and path is a
// dotted path to the attribute.
type setting struct {
	rule                *check.Rule
	kinds, path, values string
	// onlyReads marks public access that a website or a store of downloads needs.
	onlyReads bool
}

const (
	awsBuckets   = "aws_s3_bucket aws_s3_bucket_acl"
	awsBlocks    = "aws_s3_bucket_public_access_block aws_s3_account_public_access_block"
	awsDatabases = "aws_db_instance aws_rds_cluster aws_docdb_cluster aws_neptune_cluster"
)

var settings = []setting{
	{rule: publicBucket, kinds: awsBuckets, path: "acl", values: "public-read authenticated-read", onlyReads: true},
	{rule: publicBucket, kinds: awsBuckets, path: "acl", values: "public-read-write"},
	{rule: publicBucket, kinds: "azurerm_storage_container", path: "container_access_type", values: "blob container", onlyReads: true},

	{rule: publicDatabase, kinds: "aws_db_instance aws_rds_cluster_instance aws_redshift_cluster", path: "publicly_accessible", values: "true"},
	{rule: publicDatabase, kinds: "google_sql_database_instance", path: "settings.ip_configuration.authorized_networks.value", values: "0.0.0.0/0"},

	{rule: encryptionOff, kinds: awsDatabases, path: "storage_encrypted", values: "false"},
	{rule: encryptionOff, kinds: "aws_ebs_volume aws_efs_file_system aws_redshift_cluster", path: "encrypted", values: "false"},
	{rule: encryptionOff, kinds: "aws_instance", path: "root_block_device.encrypted", values: "false"},
	{rule: encryptionOff, kinds: "aws_instance", path: "ebs_block_device.encrypted", values: "false"},
	{rule: encryptionOff, kinds: "aws_elasticache_replication_group", path: "at_rest_encryption_enabled", values: "false"},
	{rule: encryptionOff, kinds: "azurerm_storage_account", path: "https_traffic_only_enabled", values: "false"},
	{rule: encryptionOff, kinds: "azurerm_storage_account", path: "enable_https_traffic_only", values: "false"},

	{rule: noBackup, kinds: awsDatabases, path: "skip_final_snapshot", values: "true"},
	{rule: noBackup, kinds: awsDatabases, path: "backup_retention_period", values: "0"},
	{rule: noBackup, kinds: awsDatabases + " google_sql_database_instance", path: "deletion_protection", values: "false"},
	{rule: noBackup, kinds: "google_sql_database_instance", path: "settings.backup_configuration.enabled", values: "false"},
	{rule: noBackup, kinds: "aws_s3_bucket google_storage_bucket", path: "force_destroy", values: "true"},

	{rule: broadIAM, kinds: "google_project_iam_member google_project_iam_binding", path: "role", values: "roles/owner roles/editor"},
	{
		rule: broadIAM, kinds: "aws_iam_role_policy_attachment aws_iam_user_policy_attachment aws_iam_group_policy_attachment",
		path: "policy_arn", values: "arn:aws:iam::aws:policy/AdministratorAccess",
	},
}

// settingsOf indexes the settings by kind of resource.
var settingsOf = func() map[string][]setting {
	byKind := map[string][]setting{}
	for _, s := range settings {
		for kind := range strings.FieldsSeq(s.kinds) {
			byKind[kind] = append(byKind[kind], s)
		}
	}
	return byKind
}()

func checkSettings(faults *format.Faults, r resource, mayBePublic bool) {
	for _, s := range settingsOf[r.kind] {
		for _, found := range r.all(strings.Split(s.path, ".")...) {
			if found.has(strings.Fields(s.values)...) {
				faults.AddMeant(s.rule, found.line(), r.subject+", "+s.path, s.onlyReads && mayBePublic || servesNFS(r))
			}
		}
	}
	if slices.Contains(strings.Fields(awsBlocks), r.kind) {
		checkAccessBlock(faults, r)
	}
}

// servesNFS reports whether a resource may be an Azure storage account for NFS, which is mostly mounted without TLS.
func servesNFS(r resource) bool {
	return r.get("account_kind").has("FileStorage") || r.get("nfsv3_enabled").has("true")
}

// checkAccessBlock reports a disabled S3 public access block. The finding is minor, since the bucket stays private
// until an ACL or a policy opens it.
func checkAccessBlock(faults *format.Faults, r resource) {
	isOff := func(text string) bool { return text == "false" }
	if found := firstOf(r.value, isOff, "block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets"); found.exists() {
		faults.AddMeant(publicBucket, found.line(), r.subject, true)
	}
}
