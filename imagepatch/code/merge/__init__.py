"""Carries an edit from one version of a file to the next: a three-way merge of the base, ours and theirs."""
