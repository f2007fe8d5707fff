# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# Tab-separated rows in, an aligned Markdown table out.

{
	if (NF > columns)
		columns = NF
	for (i = 1; i <= NF; i++) {
		cell[NR, i] = $i
		if (length($i) > width[i])
			width[i] = length($i)
	}
}

function print_row(row,    i) {
	for (i = 1; i <= columns; i++)
		printf "| %-" width[i] "s ", cell[row, i]
	print "|"
}

function print_rule(    i, dashes) {
	for (i = 1; i <= columns; i++) {
		dashes = sprintf("%" (width[i] + 2) "s", "")
		gsub(/ /, "-", dashes)
		printf "|%s", dashes
	}
	print "|"
}

END {
	print ""
	print_row(1)
	print_rule()
	for (row = 2; row <= NR; row++)
		print_row(row)
}
