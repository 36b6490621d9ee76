package migration

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var rules = []*check.Rule{
	dropTable, dropColumn, lossyRename, updateAll, deleteAll, requiredColumn, concurrentInTransaction,
	unknownColumn, blockingIndex, tableLock, rename,
}

var (
	dropTable = &check.Rule{
		ID: "migration/drop-table", Category: change.Code, Severity: review.Minor,
		Message: "Dropping it destroys its rows, and breaks running code that uses it. Deploy the code that stops using it " +
			"first, and keep a backup.",
	}
	dropColumn = &check.Rule{
		ID: "migration/drop-column", Category: change.Code, Severity: review.Minor,
		Message: "Dropping it destroys its values, and breaks running code that uses it. Deploy the code that stops using " +
			"it first, and keep a backup.",
	}
	lossyRename = &check.Rule{
		ID: "migration/lossy-rename", Category: change.Code, Severity: review.Major,
		Message: "It is dropped and a column like it is added, but nothing copies the values, so they are lost. Rename the " +
			"column, or copy the values before the drop.",
	}
	updateAll = &check.Rule{
		ID: "migration/update-without-where", Category: change.Code, Severity: review.Major,
		Message: "Every row's value is overwritten with the same one. Add a condition that selects the rows that are " +
			"meant.",
	}
	deleteAll = &check.Rule{
		ID: "migration/delete-without-where", Category: change.Code, Severity: review.Major,
		Message: "Every row is deleted. Add a condition that selects the rows that are meant.",
	}
	requiredColumn = &check.Rule{
		ID: "migration/not-null-without-default", Category: change.Code, Severity: review.Major,
		Message: "It is added as NOT NULL with no default, which fails if the table has rows. Give it a default, or add it " +
			"as nullable, fill it, and then set NOT NULL.",
	}
	concurrentInTransaction = &check.Rule{
		ID: "migration/concurrently-in-transaction", Category: change.Code, Severity: review.Major,
		Message: "PostgreSQL refuses CONCURRENTLY inside a transaction, and this migration runs in one. Turn the " +
			"transaction off for this migration.",
	}
	unknownColumn = &check.Rule{
		ID: "migration/unknown-column", Category: change.Code, Severity: review.Major,
		Message: "An index or a key names it, but this migration creates the table without it, so the migration fails. " +
			"Correct the name, or add the column.",
	}
	blockingIndex = &check.Rule{
		ID: "migration/blocking-index", Category: change.Performance, Severity: review.Minor,
		Message: "On PostgreSQL, writes to the table wait until the index is built. If the table is large, build it with " +
			"CONCURRENTLY, outside a transaction.",
	}
	tableLock = &check.Rule{
		ID: "migration/table-lock", Category: change.Performance, Severity: review.Minor,
		Message: "The table is locked while every row is checked or rewritten. If it is large, add a constraint as NOT " +
			"VALID and validate it later, or fill a new column in batches.",
	}
	rename = &check.Rule{
		ID: "migration/rename", Category: change.Code, Severity: review.Minor,
		Message: "Code that is still running uses the old name, and fails until it is replaced. Deploy code that works " +
			"with both names first.",
	}
)
