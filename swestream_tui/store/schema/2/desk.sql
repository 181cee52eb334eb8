-- The list by status, without the changes that selection screened out.
CREATE INDEX unscreened ON candidates (place) WHERE (state != 'rejected' OR stage != 'select');
