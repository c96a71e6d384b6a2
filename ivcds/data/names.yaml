# Training makes names up from these shapes. Bars divide a shape's pieces; a piece is drawn if it names a source.
shapes:
  place:
    - Last
    - Word
    - "Last|'s"
    - "Word| |Word"
    - "First| |Last"
    - "Last| |trade"
    - "Word| |trade"
    - "City| |trade"
    - "First|'s |trade"
    - "The |Word| |Word"
    - "Word| |Word| |trade"
    - "Last| |Word| |trade"
    - "Last| |joiner| |Last"
    - "Word| |joiner| |Word| |trade"
    - "trade| |Last"
    - "trade| |number"
  address:
    - "number| |Last| |street"
    - "number| |Word| |street"
    - "number| |First| |Last| |street"
    - "number| |side| |Last| |street"
    - "number| |Word| |Word| |street"
    - "number| |Word| |Last"
  city: [City, City, City, Last, "Last| |land", "Word| |land", "side| |Last", "town| |First"]
  person: [First, First, First, "First| |Last", "title| |Last", job, "noun| |group"]
  event: [noun, "noun| |occasion", "word| |occasion", "word| |noun", "job| |occasion", "word| |noun| |occasion"]
parts:
  trade: [Cafe, Market, Grill, Inn, Hotel, Garage, Parking, Plaza, Mall, Clinic, Hospital, Kitchen, Pizza, Coffee, Fuel,
          Foods, Lodge, Express, House, Diner, Station, Bistro, Store, Medical Center, Tea Room, Bar, Shop, Outlet]
  joiner: [and, "&", of, de]
  street: [St, Street, Ave, Avenue, Rd, Road, Dr, Drive, Ln, Lane, Ct, Pl, Way, Blvd, Parkway, Circle, Terrace, Square]
  side: [North, South, East, West, Old, New, Upper]
  land: [Park, City, Falls, Springs, Beach, Hills, Valley, Heights]
  town: [San, Santa, Fort, Port, Mount, Lake]
  title: [Dr., Mr., Mrs., Ms., Uncle, Coach]
  group: [team, department, committee, staff]
  occasion: [appointment, activity, class, lesson, meeting, session, practice, party, review, visit, game]

# For the unseen-names evaluation alone. The businesses and people are invented.
unseen:
  place: [Juniper Bakehouse, Okonkwo's, The Gilded Heron, Saffron Veranda, Tamarack Fuel Depot, Quillon, Pho Lantern,
          Bramblewood Suites, Zanzibar Roasters, Nakagawa Noodle Bar, Cobalt Lot B, Fennel & Rye, Wexcombe Infirmary,
          Osprey Landing Motor Court, Yuzu, Marzipan Corner, Thistledown Grocers, Vespucci Trattoria, Kestrel Petrol,
          Larkspur Urgent Care, Ember and Ash, Huckleberry Provisions, Dumpling Dynasty, The Wandering Kettle, Brioche,
          Sequoia Galleria, Mosswood Car Park, Zephyr Mart, Obsidian Tower Hotel, Papaya Joe's]
  address: [Kingfisher Rd, Tamarind Street, Wisteria Ave, Pemberwick Lane, Calloway Ridge Dr, Magnolia Crescent,
            Ironbark Way, Quarrymen Row, Sycamore Hollow Ct, Zinnia Pl, Lighthouse Esplanade, Foxglove Blvd,
            Avenida del Sol, Heathermoor Close, Nightingale Loop, Driftwood Trail, Cinnabar St, Gooseberry Hill Road]
  city: [Albuquerque, Tallahassee, Sioux Falls, Winnipeg, Kalamazoo, Baton Rouge, Reykjavik, Chattanooga, Osaka,
         Walla Walla, Tucson, Saskatoon, Cedar Rapids, Nairobi, Ypsilanti, Corpus Christi, Poughkeepsie, Auckland,
         Des Moines, Spokane, Buenos Aires, Duluth, Schenectady, Omaha]
  person: [Thandiwe, Oluwaseun, Ingeborg, Kenji, Siobhan, Yevgeny, Niamh Okafor, Wanjiru, Leopold, Xiomara, godmother,
           landlord, payroll team, Bartholomew, Mehwish, stepbrother]
  event: [pottery workshop, violin recital, haircut, karate grading, brunch, mortgage consultation, choir rehearsal,
          acupuncture appointment, chess tournament, piano tuning, fencing lesson, vet checkup, pilates, webinar]
